"""A model file that was changed after it was saved never gives other labels."""

import io
import json
import tracemalloc
import zipfile

import numpy as np
import pytest

from sentikappa import InvalidInput, fit, load
from sentikappa.systems.registry import SYSTEMS
from sentikappa_service.examples import example_rows
from tests.support.tiny_encoder import tiny_environment

TRAINED = [name for name, definition in SYSTEMS.items() if definition.kind == "trained"]
ROWS = example_rows()[:80]
TEXTS = [row["text"] for row in example_rows()[80:120]]


@pytest.fixture(scope="module", autouse=True)
def _tiny_encoder():
    with pytest.MonkeyPatch.context() as patch:
        for setting in tiny_environment().items():
            patch.setenv(*setting)
        yield


def saved(system, path):
    """The model, and the members of its file."""
    model = fit(ROWS, system, language="en")
    model.save(path)
    with zipfile.ZipFile(path) as archive:
        return model, {name: archive.read(name) for name in archive.namelist()}


def write(path, members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def as_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def spoilt(array):
    """The array with the wrong size, or with a value that no training gives."""
    if array.ndim and len(array) > 1:
        yield "cut short", array[:-1]
        yield "cut to one", array[:1]
    if array.ndim == 2 and array.shape[1] > 1:
        yield "narrowed", array[:, :1]
    if array.dtype.kind == "f" and array.size:
        for value in (np.nan, np.inf):
            changed = array.copy()
            changed.flat[0] = value
            yield str(value), changed


def is_refused(path):
    try:
        load(path)
    except InvalidInput as error:
        return error.code == "damaged_model"
    return False


@pytest.mark.parametrize("system", TRAINED)
def test_arrays_of_the_wrong_shape_or_value_are_refused(system, tmp_path):
    """Even in a file with no checksum, as version 0.2 wrote them."""
    _, members = saved(system, path := tmp_path / "model")
    manifest = json.loads(members["model.json"])
    del manifest["arrays_sha256"]
    members["model.json"] = json.dumps(manifest)
    write(path, members)
    assert not is_refused(path)
    opened = []
    for name in (f"{name}.npy" for name in manifest["arrays"]):
        for fault, array in spoilt(np.load(io.BytesIO(members[name]))):
            write(path, members | {name: as_npy(array)})
            if not is_refused(path):
                opened.append(f"{name} {fault}")
    assert not opened, ", ".join(opened)


def test_any_other_change_to_an_array_is_refused(tmp_path):
    _, members = saved("linear", path := tmp_path / "model")
    weights = np.load(io.BytesIO(members["weights0.npy"]))
    write(path, members | {"weights0.npy": as_npy(-weights)})
    assert is_refused(path)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
@pytest.mark.parametrize("member", ["weights0.npy", "model.json"])
def test_a_small_file_that_unpacks_to_a_huge_one_is_refused_unread(tmp_path, member, method):
    _, members = saved("linear", path := tmp_path / "model")
    write(path, members | {member: as_npy(np.zeros(40 * 2**20, np.uint8))}, method)
    tracemalloc.start()
    try:
        assert is_refused(path)
        assert tracemalloc.get_traced_memory()[1] < 10 * path.stat().st_size + 2**20
    finally:
        tracemalloc.stop()
