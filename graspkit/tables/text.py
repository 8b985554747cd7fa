"""Reads a file, gzipped or not, as bytes or in blocks of whole lines, with limits on size."""

import codecs
import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import webencodings

from graspkit.errors import DataError, InputError
from graspkit.tables.table import Spelling

BLOCK_BYTES = 8 << 20
MAX_LINE = 256 << 20  # a JSON document may be one line
# Real logs unpack to between 3 and 50 times their size.
MAX_EXPANSION = 200
ALWAYS_UNPACKED = 16 << 20
_GZIP = b"\x1f\x8b"

Progress = Callable[[float], object]


def count_lines(text: str) -> int:
    """Count line feeds with NumPy. `str.count` would take a tenth of the time of reading a log."""
    return int(np.count_nonzero(np.frombuffer(text.encode(errors="replace"), np.uint8) == 10))


class File:
    """A file that can be read many times, even if it is a pipe. `progress` gets the share read."""

    def __init__(self, path: Path, spelling: Spelling, progress: Progress = lambda _: None) -> None:
        self.progress = progress
        self.path = path
        self.name = str(path)
        self.spelling = spelling
        try:
            self._piped = None if path.is_file() else path.read_bytes()
            self._size = path.stat().st_size if self._piped is None else len(self._piped)
        except (OSError, ValueError) as error:
            raise self._unreadable(error) from None
        self.most_bytes = max(ALWAYS_UNPACKED, MAX_EXPANSION * self._size)

    def check_unpacked(self, size: int) -> None:
        """Refuse a small compressed file that would unpack to more than memory may hold."""
        if size > self.most_bytes:
            raise DataError(
                f"{self.name} unpacks to over {MAX_EXPANSION} times its size. If that is expected, "
                "save it as a plain CSV or JSON file."
            )

    def is_plain(self) -> bool:
        """Whether a library can open it by its path: it is neither a pipe nor gzipped."""
        if self._piped is not None:
            return False
        with self.path.open("rb") as raw:
            return raw.read(2) != _GZIP

    def start(self, size: int) -> bytes:
        return next(self._bytes(size), b"")

    def content(self) -> bytes:
        for _ in () if self.is_plain() else self._bytes(BLOCK_BYTES):
            pass  # a first pass checks the unpacked size, without keeping the bytes
        return b"".join(self._bytes(BLOCK_BYTES))

    def text(self) -> str:
        return "".join(block for _, block in self.blocks())

    def head(self, lines: int) -> str:
        """The start of the text: more than this many lines, or a megabyte if they are very long."""
        text = ""
        for _, chunk in self._text(1 << 16):
            text += chunk
            if len(text) > 1 << 20 or text.count("\n") > lines:
                break
        return text

    def blocks(
        self, size: int | None = None, longest_line: int = MAX_LINE
    ) -> Iterator[tuple[int, str]]:
        """The number of each block's first line, and its text. Every line ends in a line feed."""
        begun: list[str] = []  # the pieces of a line that has not ended
        length = last = 0
        for line, chunk in self._text(size or BLOCK_BYTES):
            end = chunk.rfind("\n") + 1
            length += chunk.find("\n") if end else len(chunk)
            if length > longest_line:
                raise DataError(f"{self.name}, line {line} is over {longest_line >> 20} MB long.")
            if end:
                yield line, "".join([*begun, chunk[:end]])
                begun, length = [], len(chunk) - end
            begun.append(chunk[end:])
            last = line
        if length:
            yield last, "".join([*begun, "\n"])

    def _bytes(self, size: int) -> Iterator[bytes]:
        try:
            with self.path.open("rb") if self._piped is None else io.BytesIO(self._piped) as raw:
                zipped = raw.read(2) == _GZIP
                raw.seek(0)
                stream = gzip.GzipFile(fileobj=raw) if zipped else raw
                while chunk := stream.read(size):
                    self.check_unpacked(stream.tell())
                    yield chunk
                    self.progress(raw.tell() / max(self._size, raw.tell()))
        except (OSError, EOFError, zlib.error) as error:
            raise self._unreadable(error) from None

    def _text(self, size: int) -> Iterator[tuple[int, str]]:
        """Pieces of text, each with the line that it starts in. The last one is empty."""
        name = self.spelling.encoding
        encoding = webencodings.Encoding(name, codecs.lookup(name))
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        line = 1
        try:
            for chunk in webencodings.iter_decode(self._bytes(size), encoding, errors="strict")[0]:
                text = newlines.decode(chunk)
                if "\0" in text:
                    raise self._not_text(line + text.count("\n", 0, text.index("\0")))
                yield line, text
                line += count_lines(text)
        except UnicodeError as error:
            before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
            raise self._not_text(line + before.count(b"\n")) from None
        yield line, ""

    def _not_text(self, line: int) -> DataError:
        return DataError(
            f"{self.name}, line {line} is not {self.spelling.encoding} text. Save the file as "
            f"UTF-8{self.spelling.or_name('encoding', 'cp1252')}."
        )

    def _unreadable(self, error: Exception) -> DataError | InputError:
        kind = InputError if isinstance(error, FileNotFoundError) else DataError
        return kind(f"Cannot read {self.name}: {getattr(error, 'strerror', None) or error}.")
