"""The models and the paid answers that earlier versions stored, exported or saved."""

import pytest

from sentikappa import InvalidInput, compare, load
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.models import models
from tests.support.stored_data import (
    DATABASES,
    FOLDER,
    differences,
    lacks_pytorch,
    providers,
    restore,
    unpack,
)
from tests.support.systems import settings_from
from tests.support.tiny_models import needs_real_models

EVERY_KIND = {"random_forest", "linear", "hybrid", "calibrated", "vader", "watson", "llm"}


def recordings(*files):
    return pytest.mark.parametrize("file", files, ids=lambda file: file.name)


@pytest.fixture
def stored(file, tmp_path, monkeypatch):
    """The recording, unpacked in the working folder, under the settings that it was made with."""
    recording = unpack(file, tmp_path)
    monkeypatch.chdir(tmp_path)
    with providers(recording["settings"]) as (settings, stand_ins):
        for name, value in (settings | {"SENTIKAPPA_DATA_DIR": tmp_path / "data"}).items():
            monkeypatch.setenv(name, str(value))
        yield recording | {"stand_ins": stand_ins}


def check(path, body, predictions, tolerance=1e-5):
    """Gives the model's system, or None if that cannot run on this install."""
    try:
        model = load(path, allow_remote=True)
    except InvalidInput as error:
        assert lacks_pytorch(str(error)), error
        return None
    found = [x.model_dump() for x in model.predict(**body)]
    assert not list(differences(found, predictions, model.info.name, tolerance))
    return model.info.system


@recordings(*DATABASES)
def test_stored_models_are_exported_and_answer_as_they_did(stored, database_url, tmp_path):
    restore(stored, database_url)
    context = AppContext.migrated(settings_from({"SENTIKAPPA_DATABASE_URL": database_url}))
    loaded = set()
    for path, body, answer in stored["answers"]:
        if path.endswith("/predict") and "predictions" in answer:
            (tmp_path / "model").write_bytes(models.export(context, path.split("/")[2])[1])
            loaded.add(check("model", body, answer["predictions"]))
    context.database.engine.dispose()
    assert loaded >= EVERY_KIND


@recordings(FOLDER / f"0.1.0-{DATABASES[0].name.partition('-')[2]}")
def test_a_model_from_before_calibration_claims_no_shares(stored, database_url, tmp_path):
    restore(stored, database_url)
    context = AppContext.migrated(settings_from({"SENTIKAPPA_DATABASE_URL": database_url}))
    path = next(x for x, _, answer in stored["answers"][::-1] if answer.get("system") == "linear")
    (tmp_path / "model").write_bytes(models.export(context, path.split("/")[2])[1])
    context.database.engine.dispose()
    summary = load("model").predict_table([{"text": "Late again."}])
    assert (summary.shares, summary.drift.detected) == (None, None)


@recordings(*sorted(FOLDER.glob("*-files.json.gz")))
def test_model_files_answer_as_they_did(stored):
    loaded = {check(name, *asked) for name, asked in stored["models"].items()}
    assert loaded >= EVERY_KIND | {"zero_shot"}


@recordings(*sorted(FOLDER.glob("*-files.json.gz")))
def test_answers_that_python_bought_are_not_bought_again(stored):
    results = compare(stored["paid_rows"], systems=["watson", "llm"], repeats=2)
    assert all(system.coverage > 0.5 for system in results.systems)
    assert [stand_in.calls for stand_in in stored["stand_ins"]] == [[], []]


@needs_real_models
@recordings(*sorted(FOLDER.glob("*-real-models.json.gz")))
def test_files_that_rest_on_the_built_in_language_models_answer_as_they_did(file, tmp_path):
    # Another kind of processor rounds the 8-bit products differently.
    for name, asked in unpack(file, tmp_path)["models"].items():
        assert check(tmp_path / name, *asked, tolerance=0.03)
