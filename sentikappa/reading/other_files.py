"""Kinds of file that cannot be read here. Taken for text, they would give a few rows of noise."""

import re

from sentikappa.errors import InvalidInput

_SIGNATURES = {
    rb"\$FL[23]|.{0,600}ASCII SPSS PORT FILE|.{36}ENCRYPTEDSAV": "an SPSS file",
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\0": "a Stata file",
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": "a SAS file",
    rb"RD[XAB][23]\n|X\n\0\0\0[\x02\x03]": "an R data file",
    rb"(?:\s|%[^\n]*\n)*+(?i:@relation\s.*\n@attribute\s)": "in Weka's ARFF format",
    rb"MATLAB \d\.\d MAT-file": "a MATLAB file",
    rb"ARROW1\0\0|FEA1.{0,8}\0|\xff{4}.{2}\0\0": "an Arrow or Feather file",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\x93NUMPY": "a NumPy array",
    rb"\x89HDF": "an HDF5 file",
    rb"ORC[\0-\x1f].{0,40}\0": "an ORC file",
    rb"Obj\x01": "an Avro file",
    rb"SQLite format 3\0|.{8}DUCK.\0|\0\x01\0\0Standard (?:Jet|ACE)|PGDMP.{3}\x04": "a database",
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "an image",
    rb"RIFF.{4}(?:WAVE|WEBP|AVI )|\0{3}.ftyp|ID3[\x02-\x04]|OggS\0": "a sound, image or video file",
    rb"(?:\xef\xbb\xbf)?\s*(?i:<\?xml|<!doctype|<html|<table)": "HTML or XML",
    rb"\{\\rtf": "an RTF document",
    rb".{257}ustar(?:\x0000|  \0)": "a tar archive",
    rb"\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18": (
        "an archive other than gzip or zip"
    ),
    rb"PK\x03\x04|\xd0\xcf\x11\xe0|\x1f\x8b": "a workbook or an archive",
}
# Line ends, tabs, terminal colours and the separators that databases export with are text.
_CONTROL = re.compile(rb"[\0\x02-\x08\x0e-\x1a]")
_UTF16_OR_32 = re.compile(rb"\xff\xfe|\xfe\xff|\0\0\xfe\xff|\0?(?:[^\0]\0){4}")
_JUDGED_BYTES = 10_000
_FEWEST_CONTROLS, _SHARE_OF_CONTROLS = 40, 0.05
_ADVICE = (
    "Save it as CSV, TSV, JSON, JSON Lines, a workbook or Parquet; for one text or label a line, "
    "as plain text."
)


def refuse_other_file(name: str, data: bytes, encoding: str | None) -> None:
    """Refuses a known kind of file by its name, and any other that is full of control bytes."""
    start = data[:_JUDGED_BYTES]
    for signature, kind in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            raise _refusal(name, kind, _ADVICE)
    if _UTF16_OR_32.match(start) or re.search("(?i)u.*(16|32)", encoding or ""):
        return  # These encodings write zero bytes for ordinary letters.
    if len(_CONTROL.findall(start)) > max(_FEWEST_CONTROLS, _SHARE_OF_CONTROLS * len(start)):
        raise _refusal(name, "a binary file", f"{_ADVICE} If it is UTF-16, give its $encoding.")


def _refusal(name: str, kind: str, advice: str) -> InvalidInput:
    cause = f"'{name}' is {kind}, which cannot be read here."
    return InvalidInput(cause, advice, code="unreadable_format", field="file")
