"""A table as CSV, Markdown or LaTeX, in which no cell can act as a formula or as markup."""

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, TypeAlias

from sentikappa.report.spreadsheet import BYTE_ORDER_MARK, csv_text
from sentikappa.report.tables import ReportTable, Shown

FormatName: TypeAlias = Literal["csv", "markdown", "latex"]

_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# A colon or a full stop is markup only where it could make a link.
_MARKDOWN_SIGNS = re.compile(r"[\\`*_{}\[\]#|~^$@]|[:.](?=[^\s\d])|(?<=www)\.", re.IGNORECASE)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # Or a row's first sign could modify the \\ before.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "κ": r"$\kappa$",
        "α": r"$\alpha$",
        "−": "$-$",
        "“": "``",
        "”": "''",
        "–": "--",
    }
)


class Format(NamedTuple):
    title: str
    suffix: str
    media_type: str
    write: Callable[[ReportTable], str]


def _csv(table: ReportTable) -> str:
    return BYTE_ORDER_MARK + csv_text(table.unrounded())  # Without the mark, Excel garbles κ.


def _markdown(table: ReportTable) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN_SIGNS.sub(r"\\\g<0>", _BREAKS.sub(" ", text)).translate(_ENTITIES)

    def line(cells: Iterable[object]) -> str:
        return f"| {' | '.join(escaped(str(cell)) for cell in cells)} |"

    rule = "|".join("--:" if column.numeric else "---" for column in table.columns)
    lines = [line(x.title for x in table.columns), f"|{rule}|", *map(line, table.shown())]
    blocks = [escaped(table.title), "\n".join(lines), *map(escaped, table.footnotes())]
    return "\n\n".join(blocks) + "\n"


def _latex(table: ReportTable) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"(?<![^ (])-(?=\d)", "−", _BREAKS.sub(" ", text)).translate(_LATEX)

    def stacked(cell: Shown) -> str:
        value, interval = map(escaped, cell)
        return rf"\shortstack[r]{{{value}\\\scriptsize {interval}}}" if interval else value

    def line(cells: Iterable[Shown]) -> str:
        return " & ".join(map(stacked, cells)) + r" \\"

    alignment = "".join("r" if column.numeric else "l" for column in table.columns)
    caption = " ".join([f"{table.title}.", *table.footnotes()])
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}.",
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{escaped(caption)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line(Shown(column.title) for column in table.columns),
        r"\midrule",
        *map(line, table.shown()),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


FORMATS: dict[FormatName, Format] = {
    "csv": Format("CSV", "csv", "text/csv", _csv),
    "markdown": Format("Markdown", "md", "text/markdown", _markdown),
    "latex": Format("LaTeX", "tex", "text/x-tex", _latex),
}
