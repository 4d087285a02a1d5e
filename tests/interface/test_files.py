"""The paths that Python's functions read and write."""

import pytest

import sentikappa


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / "bad.txt", tmp_path / "good.txt"]
    for path, word in zip(paths, ["awful", "lovely"], strict=True):
        path.write_text("\n".join(f"{word} ride to stop {'x' * n}y" for n in range(12)))
    return paths


@pytest.fixture
def model(files):
    return sentikappa.fit(files, file_labels=["bad", "good"], system="vader", progress=False)


def test_several_files_each_have_a_label(model):
    assert model.labels == ["bad", "good"]


def test_a_table_is_not_scored_over_itself(model, files, tmp_path):
    before = files[0].read_bytes()
    (link := tmp_path / "link.csv").symlink_to(files[0])
    for output in (files[0], str(link)):
        with pytest.raises(sentikappa.InvalidInput, match="overwrite the input"):
            model.predict_table(files[0], output)
    assert files[0].read_bytes() == before
