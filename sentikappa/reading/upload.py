"""An uploaded file: unpacked within the size limit, and turned into lines of text."""

import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from charset_normalizer import from_bytes

from sentikappa.errors import InvalidInput, TooLarge
from sentikappa.settings import Settings

ZIP_MAGIC = b"PK\x03\x04"
_WORKBOOK_PARTS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}
_DAMAGED = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError)
_NOT_FILE_ENCODINGS = {
    "idna",
    "punycode",
    "raw-unicode-escape",
    "undefined",
    "unicode-escape",
    "utf-7",
}
_LINES_PER_ROW = 10


class Upload(NamedTuple):
    name: str
    data: bytes


@dataclass(frozen=True)
class Unpacked:
    name: str
    data: bytes
    workbook: str | None = None
    """The format, where the data is a workbook."""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name.lower().removesuffix(".gz")).suffix


@dataclass(frozen=True)
class TextFile:
    data: bytes
    encoding: str

    def open(self) -> io.TextIOWrapper:
        """Lines end at LF, CRLF or CR alone, and keep their ends."""
        codec = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return io.TextIOWrapper(io.BytesIO(self.data), codec, newline="")


def unpack(upload: Upload, settings: Settings, taken: int = 0) -> Unpacked:
    """`taken` is what the request's other files have used of the size limit."""
    name, data = upload
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(settings.max_request_bytes + 1)
        check_size(taken + len(data), settings)
        file = _unzip(name, data, settings) if data.startswith(ZIP_MAGIC) else Unpacked(name, data)
    except (*_DAMAGED, zipfile.BadZipFile) as error:
        raise InvalidInput(
            "The compressed file is damaged, cut short or locked with a password.", field="file"
        ) from error
    check_size(taken + len(file.data), settings)
    if file.data.startswith(b"\xd0\xcf\x11\xe0"):
        return Unpacked(file.name, file.data, "xls")
    return file


def _unzip(name: str, data: bytes, settings: Settings) -> Unpacked:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [
            member
            for member in archive.infolist()
            if not member.filename.endswith("/") and not member.filename.startswith("__MACOSX/")
        ]
        check_size(sum(member.file_size for member in members), settings)
        for member in members:
            if member.filename in _WORKBOOK_PARTS:
                return Unpacked(name, data, _WORKBOOK_PARTS[member.filename])
        # Only these two methods are unpacked piece by piece, and so within the stated size.
        methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if len(members) != 1 or members[0].compress_type not in methods:
            raise InvalidInput(
                "The file is a zip archive or an office document, but neither a workbook nor one "
                "plainly zipped table. Unpack it and send the table.",
                field="file",
            )
        with archive.open(members[0]) as packed:
            return Unpacked(members[0].filename, packed.read(members[0].file_size + 1))


def check_size(size: int, settings: Settings) -> None:
    if size > settings.max_request_bytes:
        raise TooLarge(
            f"Unpacked, the file is over the limit of {settings.max_request_bytes:,} bytes.",
            field="file",
        )


def as_text(file: Unpacked, encoding: str | None, settings: Settings) -> TextFile:
    data = file.data
    if kind := _other_kind(file):
        raise InvalidInput(
            f"'{file.name}' is {kind}, which cannot be read here. Send CSV, TSV, JSON, JSON Lines, "
            "a workbook or Parquet; for one text or label a line, plain text.",
            field="file",
        )
    most_lines = settings.max_rows * _LINES_PER_ROW
    if line_ends(data) > most_lines:
        raise TooLarge(
            f"The file has over {most_lines:,} lines; the limit is {settings.max_rows:,} rows.",
            field="file",
        )
    if encoding is not None:
        return TextFile(data, _checked(encoding, data))
    match = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0, preemptive_behaviour=False
    ).best()
    if match is None:
        _checked("utf-8", data)  # Only for its refusal, which names the line.
        raise InvalidInput(
            f"'{file.name}' is not text in UTF-8, UTF-16 or Windows-1252. If it is text, name its "
            "`encoding`.",
            field="encoding",
        )
    return TextFile(data, codecs.lookup(match.encoding).name)


def line_ends(data: bytes) -> int:
    return max(data.count(b"\n"), data.count(b"\r"))


def _other_kind(file: Unpacked) -> str | None:
    if file.workbook or file.data.startswith(ZIP_MAGIC):
        return "a workbook or an archive"
    kinds = {
        (b"%PDF-",): "a PDF",
        (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"): "an image",
        (b"<?xml", b"<!DOCTYPE", b"<!doctype", b"<html"): "HTML or XML",
        (b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a", b"BZh91AY"): "an archive other than gzip or zip",
        (b"{\\rtf",): "an RTF document",
    }
    return next((kind for magic, kind in kinds.items() if file.data.startswith(magic)), None)


def _checked(encoding: str, data: bytes) -> str:
    try:
        name = codecs.lookup(encoding).name
        if name in _NOT_FILE_ENCODINGS:
            raise LookupError(name)
        data.decode(name)
        TextFile(data, name).open().read(1)  # A stream also insists on a byte order mark.
    except UnicodeDecodeError as error:
        line = line_ends(data[: error.start]) + 1
        raise InvalidInput(
            f"Line {line:,} is not valid {encoding}. Correct it, or name the right `encoding`.",
            field="encoding",
            line=line,
        ) from error
    except UnicodeError as error:
        raise InvalidInput(
            f"The file has no byte order mark, so `encoding` must give the order: {name}-le.",
            field="encoding",
        ) from error
    except (LookupError, ValueError) as error:
        raise InvalidInput(
            "`encoding` names no known encoding. Examples: utf-8, cp1251, shift_jis.",
            field="encoding",
        ) from error
    return name
