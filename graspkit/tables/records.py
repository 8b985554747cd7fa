"""JSON records: one to a line, in an array, or one document after another."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

import attrs
import msgspec
import polars as pl

from graspkit.errors import DataError
from graspkit.tables.frames import frame_table, series_of
from graspkit.tables.table import Block, Spelling, Table, joined
from graspkit.tables.text import File, count_lines

MAX_KEYS = 1000
_MAX_BRACKETS = 500  # brackets in one line; polars' parser recurses into each
_DECODER = json.JSONDecoder()
_NEXT_VALUE = re.compile(r"[^\s,]")
_RECORDS_AT_ONCE = 10_000

Record = Mapping[str, Any]
_T = TypeVar("_T")


@attrs.frozen
class Records:
    """JSON objects from files or from memory, each with a place such as "line 7" for messages."""

    name: str
    spelling: Spelling
    files: Sequence[File] = ()
    items: Sequence[tuple[str, Record]] = ()

    def __iter__(self) -> Iterator[tuple[str, Record]]:
        yield from self.items
        for file in self.files:
            yield from (
                (f"{self._file_prefix(file)}line {line}", found) for line, found in records(file)
            )

    def first(self) -> Record:
        """The first record, which shows what kind they are."""
        for file in self.files[:1]:
            with suppress(ValueError, RecursionError):  # it is too long, so read on below
                record = _DECODER.raw_decode(file.head(1).lstrip("[ \t\n"))[0]
                if isinstance(record, dict):
                    return record
        return next(iter(self), ("", {}))[1]

    def decoded(self, kind: type[_T], what: str) -> Iterator[tuple[list[str], list[_T]]]:
        """Decode the records as the msgspec struct `kind`, in batches with their places.

        `what` is the name that error messages give to such a record.
        """
        decoder = msgspec.json.Decoder(kind, strict=False)
        yield from self._one_by_one(iter(self.items), decoder, what)
        for file in self.files:
            done = 0  # lines
            if not file.head(1).lstrip().startswith("["):
                for _, text in file.blocks(1 << 20):
                    if (found := _decode_lines(text, decoder)) is None:
                        break
                    yield self._places(file, "line", done, found), found
                    done += len(found)
                else:
                    continue
            if not done and (found := _decode_document(file, kind)) is not None:
                yield self._places(file, "record", 0, found), found
            else:
                rest = (
                    (f"{self._file_prefix(file)}line {n}", r) for n, r in records(file) if n > done
                )
                yield from self._one_by_one(rest, decoder, what)

    def _places(self, file: File, unit: str, before: int, found: Sequence[object]) -> list[str]:
        start = f"{self._file_prefix(file)}{unit} "
        return [f"{start}{number}" for number in range(before + 1, before + len(found) + 1)]

    def _one_by_one(
        self, found: Iterator[tuple[str, Record]], decoder: "msgspec.json.Decoder[_T]", what: str
    ) -> Iterator[tuple[list[str], list[_T]]]:
        """Decode each record by itself. This is slower, but an error can name the record."""
        while some := list(islice(found, _RECORDS_AT_ONCE)):
            decoded = []
            for place, record in some:
                try:
                    decoded.append(decoder.decode(_encoded(record)))
                except (msgspec.MsgspecError, ValueError, RecursionError, OverflowError) as error:
                    cause = cause_of(error)
                    raise DataError(f"{self.name}, {place} is not {what}: {cause}.") from None
            yield [place for place, _ in some], decoded

    def _file_prefix(self, file: File) -> str:
        return "" if file.name == self.name else f"{file.path.name}, "


def _encoded(record: Record) -> bytes:
    def other(value: Any) -> Any:
        return dict(value) if isinstance(value, Mapping) else str(value)

    try:
        return msgspec.json.encode(record, enc_hook=other)
    except UnicodeError:  # half of an emoji, where JavaScript cut a text short
        return json.dumps(record, ensure_ascii=False, default=other).encode(errors="replace")


def _decode_lines(text: str, decoder: "msgspec.json.Decoder[_T]") -> list[_T] | None:
    """The records, or None unless each line holds one valid record."""
    with suppress(msgspec.DecodeError, RecursionError):
        found = decoder.decode_lines(text)
        if len(found) == count_lines(text):
            return found
    return None


def _decode_document(file: File, kind: Any) -> list[Any] | None:
    """The records, or None unless the file is one valid array or object."""
    with suppress(msgspec.DecodeError, RecursionError):
        found = msgspec.json.decode(file.text(), type=kind | list[kind], strict=False)
        return found if isinstance(found, list) else [found]
    return None


def field_of(objects: Sequence[Any], name: str, dtype: Any = pl.String) -> pl.Series:
    """An attribute of each object, as a column."""
    cells = list(map(attrgetter(name), objects))
    try:
        return pl.Series(name, cells, dtype)
    except TypeError:  # such as a number for an id
        return pl.Series(name, [cell if cell is None else str(cell) for cell in cells], dtype)


def cause_of(error: Exception) -> str:
    """What msgspec found wrong with a record."""
    missing = re.match(r"Object missing required field `(.*?)`(?: - at `\$\.(.*)`)?", str(error))
    if missing:
        return f"it has no {missing[1]!r}" + (f" in {missing[2]!r}" if missing[2] else "")
    return f"a part has the wrong type ({error})"


def is_named_json(path: Path) -> bool:
    return bool(re.search(r"(?i)\.(nd)?jsonl?(\.gz)?$", path.name))


def is_json(file: File) -> bool:
    return is_named_json(file.path) or bool(
        re.match(r'\s*(\[\s*)?\{\s*["}]|\s*\[\s*\]\s*\Z', file.head(1))
    )


def records(file: File) -> Iterator[tuple[int, Record]]:
    """Each object at the top, or in an array at the top, with the line it starts on."""
    text, line, depth = "", 1, 0
    fault = None
    # A record may be cut off at the end of a block. It is tried again when the text has doubled.
    wanted = 0
    for _, block in chain(file.blocks(), [(0, "")]):
        text += block
        if block and len(text) < wanted:
            continue
        at = counted = 0
        fault = None
        while start := _NEXT_VALUE.search(text, at):
            at = start.start()
            line += text.count("\n", counted, at)
            counted = at
            if text[at] == "[]"[depth]:
                depth, at = 1 - depth, at + 1
                continue
            try:
                record, at = _DECODER.raw_decode(text, at)
            except json.JSONDecodeError as error:
                fault = _invalid(file, line + text.count("\n", at, error.pos), error.msg)
                if text[error.pos :].strip():
                    raise fault from None
                break
            except (RecursionError, ValueError):
                raise _invalid(file, line, "it is nested too deeply or too long") from None
            if not isinstance(record, dict):
                raise DataError(f"{file.name}, line {line}: each record must be a JSON object.")
            yield line, record
        line += text.count("\n", counted, at)
        text = text[at:]
        wanted = 2 * len(text)
    if fault or depth:
        raise _invalid(file, line, "the file ends in the middle of a record or array")


def _invalid(file: File, line: int, why: str) -> DataError:
    return DataError(f"{file.name}, line {line} is not valid JSON: {why}.")


def json_table(file: File) -> Table:
    blocks = []
    for line, text in file.blocks():
        if (block := _parse_json_lines(line, text)) is None:
            break
        blocks.append(block)
    else:
        typed = {pair for rows, _ in blocks for pair in rows.schema.items() if pair[1] != pl.Null}
        if 0 < len(typed) == len(dict(typed)) <= MAX_KEYS:  # each key has one type in all blocks
            rows, places = joined(blocks)
            return frame_table(rows, file.name, file.spelling, places, "line")
    return records_table(records(file), file.name, file.spelling, "line")


def _parse_json_lines(line: int, text: str) -> Block | None:
    """Parse a block with polars, which is quicker. None if it is not regular JSON Lines."""
    lines = pl.Series([text]).str.split("\n").explode().str.strip_chars()
    filled = lines != ""
    lines = lines.filter(filled)
    if not (lines.str.starts_with("{") & lines.str.ends_with("}")).all():
        return None
    long = lines.filter(lines.str.len_bytes() > _MAX_BRACKETS)
    if (long.str.count_matches(r"[\[{]") > _MAX_BRACKETS).any():
        return None
    try:
        rows = pl.read_ndjson(text.encode(), infer_schema_length=None)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None
    if rows.height != len(lines):
        return None
    return Block(rows, filled.arg_true().cast(pl.UInt32) + line)


def records_table(
    found: Iterable[tuple[int, Record]], name: str, spelling: Spelling, unit: str
) -> Table:
    places, rows = [], []
    keys: dict[str, Any] = {}
    for place, record in found:
        places.append(place)
        rows.append(record)
        keys.update(record)
    if not keys:
        raise DataError(f"{name} is empty.")
    if len(keys) > MAX_KEYS:
        raise DataError(f"The records of {name} have over {MAX_KEYS:,} different keys.")
    frame = pl.DataFrame({str(key): series_of([row.get(key) for row in rows]) for key in keys})
    return frame_table(frame, name, spelling, pl.Series(places, dtype=pl.UInt32), unit)
