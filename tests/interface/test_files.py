"""The paths that Python's functions read and write."""

import io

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


def test_a_table_is_written_only_to_a_file_that_takes_bytes(model, files, tmp_path):
    with (tmp_path / "a.csv").open("w") as text, files[1].open("rb") as read_only:
        for output in (io.StringIO(), text, read_only, 5):
            with pytest.raises(sentikappa.InvalidInput, match="Bytes cannot be written"):
                model.predict_table(files[0], output)
    model.predict_table(files[0], output := io.BytesIO())
    assert output.getvalue().count(b"\n") == 13


@pytest.mark.parametrize("file", [io.BytesIO(), b"PK", None])
def test_a_model_is_saved_and_loaded_only_by_its_path(model, file):
    for use in (model.save, sentikappa.load):
        with pytest.raises(sentikappa.InvalidInput, match="Expected a path"):
            use(file)
