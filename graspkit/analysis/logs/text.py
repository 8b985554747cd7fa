"""A file, gzipped or not, as blocks of whole lines, so that memory does not grow with its size."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import webencodings

from graspkit.analysis.logs.table import option
from graspkit.errors import DataError, InputError

BLOCK_BYTES = 8 << 20
MAX_LINE = 256 << 20  # a JSON document may be one line


class File:
    """Can be read many times, also when it is a pipe."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.path = path
        self.name = str(path)
        self._encoding = encoding
        try:
            self._piped = None if path.is_file() else path.read_bytes()
        except (OSError, ValueError) as error:
            raise self._unreadable(error) from None

    @contextmanager
    def open(self) -> Iterator[io.BufferedIOBase]:
        try:
            with self.path.open("rb") if self._piped is None else io.BytesIO(self._piped) as stream:
                zipped = stream.read(2) == b"\x1f\x8b"
                stream.seek(0)
                yield gzip.GzipFile(fileobj=stream) if zipped else stream
        except (OSError, EOFError, zlib.error) as error:
            raise self._unreadable(error) from None

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def blocks(self, size: int | None = None) -> Iterator[tuple[int, str]]:
        """The number of each block's first line, and its text. Every line ends in a line feed."""
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        encoding = webencodings.Encoding(self._encoding, codecs.lookup(self._encoding))
        line, text, rest = 1, "", ""
        with self.open() as stream:
            chunks = iter(partial(stream.read, size or BLOCK_BYTES), b"")
            try:
                for chunk in webencodings.iter_decode(chunks, encoding, errors="strict")[0]:
                    line += text.count("\n")
                    text = rest + newlines.decode(chunk)
                    if "\0" in text:
                        raise self._not_text(line + text.count("\n", 0, text.index("\0")))
                    end = text.rfind("\n") + 1
                    rest = text[end:]
                    if len(rest) > MAX_LINE:
                        raise DataError(f"{self.name} has a line of over {MAX_LINE >> 20} MB.")
                    if end:
                        yield line, text[:end]
            except UnicodeError as error:
                before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
                raise self._not_text(line + text.count("\n") + before.count(b"\n")) from None
        if rest:
            yield line + text.count("\n"), rest + "\n"

    def head(self, lines: int) -> str:
        """The first lines: this many or a few more, unless they are very long."""
        text = ""
        for _, block in self.blocks(1 << 16):
            text += block
            if len(text) > 1 << 20 or text.count("\n") > lines:
                break
        return text

    def _not_text(self, line: int) -> DataError:
        return DataError(
            f"{self.name}, line {line} is not {self._encoding} text. Save the file as UTF-8, or "
            f"name its encoding, such as {option('encoding', 'cp1252')}."
        )

    def _unreadable(self, error: Exception) -> DataError | InputError:
        kind = InputError if isinstance(error, FileNotFoundError) else DataError
        return kind(f"Cannot read {self.name}: {getattr(error, 'strerror', None) or error}.")
