"""The models in the databases that earlier versions stored."""

import gzip
import json

import pytest

from sentikappa import InvalidInput, load
from sentikappa_service.services.context import AppContext
from sentikappa_service.services.models import models
from tests.store.test_stored_data import FILES, differences, restore
from tests.support.systems import settings_from

FOLDERS = {
    "SENTIKAPPA_EMBEDDING_MODEL": "./encoder",
    "SENTIKAPPA_TRANSFORMER_MODELS": "./classifier",
    "SENTIKAPPA_ZERO_SHOT_MODELS": "./entailment",
}


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_they_are_exported_and_answer_as_they_did(file, database_url, tmp_path, monkeypatch):
    stored = json.loads(gzip.decompress(file.read_bytes()))
    restore(stored, database_url, tmp_path)
    monkeypatch.chdir(tmp_path)
    for setting in FOLDERS.items():
        monkeypatch.setenv(*setting)
    context = AppContext.migrated(settings_from({"SENTIKAPPA_DATABASE_URL": database_url}))
    loaded = set()
    for path, body, answer in stored["answers"]:
        if not (path.startswith("/models/") and path.endswith("/predict")):
            continue
        (tmp_path / "model").write_bytes(models.export(context, path.split("/")[2])[1])
        try:
            model = load("model")
        except InvalidInput as error:
            assert error.code in ("remote_model", "system_unavailable")
            continue
        found = [x.model_dump() for x in model.predict(**body)]
        assert not list(differences(found, answer["predictions"], model.info.name))
        loaded.add(model.info.system)
    assert loaded >= {"random_forest", "linear", "hybrid", "calibrated", "vader"}
    summary = model.predict_table([{"text": "Late again."}])
    assert (summary.shares, summary.drift.detected) == (None, None)
