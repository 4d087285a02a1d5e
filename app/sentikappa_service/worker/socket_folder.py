"""The temporary folder for the socket through which job processes are started."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "sentikappa-jobs-"
_VARIABLE = "_SENTIKAPPA_SOCKET_FOLDER"


@contextmanager
def as_temporary_folder() -> Iterator[None]:
    """Temporary files made in the block go to a folder that even `kill -9` does not leave."""
    import fcntl

    for lock in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/held"):
        # Left by a worker that was killed together with its children.
        with suppress(OSError), lock.open() as abandoned:
            fcntl.flock(abandoned, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(lock.parent)
    folder = os.environ[_VARIABLE] = tempfile.mkdtemp(prefix=_PREFIX)
    handle, name = tempfile.mkstemp(dir=folder)
    fcntl.flock(handle, fcntl.LOCK_EX)  # For as long as this process lives.
    Path(name).rename(Path(folder, "held"))
    usual, tempfile.tempdir = tempfile.tempdir, folder
    try:
        yield
    finally:
        tempfile.tempdir = usual


def remove_at_exit() -> None:
    """For the process that listens on the socket, which ends when the worker does."""
    atexit.register(shutil.rmtree, os.environ[_VARIABLE], ignore_errors=True)
