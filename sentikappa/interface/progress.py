"""A progress bar for a terminal or a notebook."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from sentikappa.core.progress import Progress

# Control characters, those that reorder or break a line, and a file name's undecodable bytes.
_OBEYED = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """With what a terminal would obey spelt out, as in `\\x1b`."""
    return _OBEYED.sub(lambda found: ascii(found[0])[1:-1], text)


@contextmanager
def progress_bar(shown: bool | None = None) -> Iterator[Progress]:
    """On stderr. By default it is shown in a terminal or a notebook, and not in a log."""
    if not (sys.stderr.isatty() or "ipykernel" in sys.modules if shown is None else shown):
        yield Progress()
        return
    from tqdm import tqdm

    shape = "{percentage:3.0f}% {bar:20} {elapsed} {desc}"
    with tqdm(total=1, leave=False, bar_format=shape, ncols=79, nrows=20) as bar:

        def show(fraction: float, stage: str) -> None:
            if (stage := harmless(stage)) != bar.desc:
                bar.set_description_str(stage)
            bar.update(fraction - bar.n)

        yield Progress(show)
