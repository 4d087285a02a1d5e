"""An uploaded file: unpacked within the size limit, and turned into lines of text."""

import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sentikappa.errors import InvalidInput, TooLarge
from sentikappa.reading.other_files import refuse_other_file
from sentikappa.settings import Settings

_ZIP = b"PK\x03\x04"
_WORKBOOK_PARTS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods"}
_DAMAGED = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError)
_NOT_FOR_FILES = re.compile("idna|punycode|undefined|utf-7|.*escape")
_CODE_FENCE = re.compile(rb"\s*```\w*(?=\r?\n)")
_SIGNS_OF_UTF8 = re.compile(rb"\xc3[\xa0-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f[\x80-\xbf]{2}")
"""Accents, curly quotes and emoji. With them, a byte that is not UTF-8 is damage."""
_NOT_WESTERN = re.compile(rb"[\x8a\x8c\x8e\x9a\x9c\x9e\x9f\xc0-\xd6\xd8-\xf6\xf8-\xff]{4}")
"""In Windows-1252, four letters in a row from outside ASCII, as Cyrillic or Greek words give."""
_ASCII_RUN = re.compile(rb"(?:[\t-\r -~]{8})++")
"""Whole code units, in UTF-16 and UTF-32 too."""
_NAME_IT = "Name the file's $encoding, such as utf-8, cp1251, shift_jis or utf-16-le."
_LINES_PER_ROW = 10
_BYTES_A_STEP = 2**20
"""One search of a whole large file would keep a server's other threads waiting for a second."""


class Upload(NamedTuple):
    """A file's name and bytes."""

    name: str
    data: bytes


@dataclass(frozen=True)
class Unpacked:
    name: str
    data: bytes
    workbook: str = ""
    """The format, where the data is a workbook."""
    size: int = 0
    """A workbook's, unpacked."""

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

    def holds(self, part: bytes) -> bool:
        return any(part in piece for piece in _pieces(self.data, overlap=len(part)))

    def lines(self) -> Iterator[str]:
        """Without their ends."""
        return (line.rstrip("\r\n") for line in self.open())


def as_upload(file: Upload | str | PathLike[str], settings: Settings) -> Upload:
    if isinstance(file, Upload):
        return file
    path = Path(file).expanduser()
    try:
        check_size(path.stat().st_size, settings)
        return Upload(path.name, path.read_bytes())
    except OSError as error:
        cause = f"The file '{str(path)[:200]}' cannot be read: {error.strerror}."
        raise InvalidInput(cause, field="file") from error


def unpack(upload: Upload, settings: Settings, taken: int = 0) -> Unpacked:
    """`taken` is what the request's other files have used of the size limit."""
    name, data = upload
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(settings.max_request_bytes + 1)
        check_size(taken + len(data), settings)
        file = _unzip(name, data, settings) if data.startswith(_ZIP) else Unpacked(name, data)
    except (*_DAMAGED, zipfile.BadZipFile) as error:
        raise InvalidInput(
            "The compressed file is damaged, cut short or locked with a password.", field="file"
        ) from error
    check_size(taken + len(file.data), settings)
    if file.data.startswith(b"\xd0\xcf\x11\xe0"):
        return Unpacked(file.name, file.data, "xls", len(file.data))
    return file


def _unzip(name: str, data: bytes, settings: Settings) -> Unpacked:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [
            member
            for member in archive.infolist()
            if not member.filename.endswith("/") and not member.filename.startswith("__MACOSX/")
        ]
        size = sum(member.file_size for member in members)
        check_size(size, settings)
        for member in members:
            if member.filename in _WORKBOOK_PARTS:
                return Unpacked(name, data, _WORKBOOK_PARTS[member.filename], size)
        # Only these two methods are unpacked piece by piece, and so within the stated size.
        methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if len(members) != 1 or members[0].compress_type not in methods:
            raise InvalidInput(
                "The file is a zip archive or an office document, but neither a workbook nor one "
                "plainly zipped table.",
                "Unpack it and use the table.",
                field="file",
            )
        with archive.open(members[0]) as packed:
            return Unpacked(members[0].filename, packed.read(members[0].file_size + 1))


def check_size(size: int, settings: Settings) -> None:
    if size > settings.max_request_bytes:
        raise TooLarge(
            f"Unpacked, the data is over the limit of {settings.max_request_bytes:,} bytes.",
            field="file",
        )


def check_row_count(count: int, settings: Settings, field: str = "file") -> None:
    if count > settings.max_rows:
        raise TooLarge(f"There are more rows than the limit of {settings.max_rows:,}.", field=field)


def as_text(file: Unpacked, encoding: str | None, settings: Settings) -> TextFile:
    data = file.data
    refuse_other_file(file.name, data, encoding)
    most_lines = settings.max_rows * _LINES_PER_ROW
    if line_ends(data) > most_lines:
        raise TooLarge(
            f"The file has over {most_lines:,} lines; the limit is {settings.max_rows:,} rows.",
            field="file",
        )
    if fence := _CODE_FENCE.match(data):  # As copied from a chat.
        data = b"\n" * fence[0].count(b"\n") + data[fence.end() :].rstrip().removesuffix(b"```")
    return TextFile(data, _checked(encoding, data) if encoding else _encoding_of(data))


def line_ends(data: bytes) -> int:
    return max(sum(piece.count(end) for piece in _pieces(data)) for end in (b"\n", b"\r"))


def _pieces(data: bytes, overlap: int = 0) -> Iterator[bytes]:
    for start in range(0, len(data), _BYTES_A_STEP):
        yield data[start : start + _BYTES_A_STEP + overlap]


def _encoding_of(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    # Decoded whole, a file with one emoji takes four times its size, and ASCII decides nothing.
    shortened = b"".join(_ASCII_RUN.sub(b"....", piece) for piece in _pieces(data))
    found = UnicodeDammit(shortened, user_encodings=["utf-8", "windows-1252"])
    name = codecs.lookup(found.original_encoding or "utf-8").name
    has_mark = found.detector.sniffed_encoding == found.original_encoding
    if not has_mark and re.match(rb"\0?(?:[^\0]\0){4}", data):
        raise InvalidInput("The file is not plain text.", _NAME_IT, field="encoding")
    is_windows = name == "cp1252" and not _SIGNS_OF_UTF8.search(shortened)
    if found.contains_replacement_characters or not (has_mark or name == "utf-8" or is_windows):
        return _checked("utf-8", data)  # For its refusal, which names the line.
    if is_windows and _NOT_WESTERN.search(shortened) and (run := _NOT_WESTERN.search(data)):
        line = line_ends(data[: run.start()]) + 1
        cause = (
            f"The file is not UTF-8, and as Windows-1252 line {line:,} would have "
            f"'{run[0].decode('cp1252')}', so it is likely in another encoding."
        )
        raise InvalidInput(cause, _NAME_IT, code="wrong_encoding", field="encoding", line=line)
    return name.removesuffix("-le").removesuffix("-be")  # These then drop the byte order mark.


def _checked(encoding: str, data: bytes) -> str:
    try:
        name = codecs.lookup(encoding).name
        if _NOT_FOR_FILES.fullmatch(name):
            raise LookupError(name)
        _decode_in_steps(data, name)
        TextFile(data, name).open().read(1)  # A stream also insists on a byte order mark.
    except UnicodeError as error:
        line = line_ends(data[: getattr(error, "start", 0)]) + 1
        cause = f"Line {line:,} is not valid {encoding}."
        raise InvalidInput(
            cause, _NAME_IT, code="wrong_encoding", field="encoding", line=line
        ) from error
    except (LookupError, ValueError) as error:
        cause = f"No encoding is called '{encoding[:40]}'."
        raise InvalidInput(cause, _NAME_IT, field="encoding") from error
    return name


def _decode_in_steps(data: bytes, encoding: str) -> None:
    """Raises as `data.decode` would, without holding the whole text."""
    b"a".decode(encoding, "ignore")  # Refuses codecs that give no text, such as zip.
    decoder, end = codecs.getincrementaldecoder(encoding)(), 0
    for piece in _pieces(data):
        end += len(piece)
        try:
            decoder.decode(piece, final=end == len(data))
        except UnicodeDecodeError as error:
            error.start += end - len(error.object)
            raise
