"""Python's search for reference cycles, in a process that does one piece of work and ends."""

import atexit
import gc


def collect_seldom() -> None:
    """Imports and corpora make many objects and few cycles, and the last search frees nothing that
    ending does not. Together they took a third of a small command's time."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
