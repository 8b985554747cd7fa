"""JSON records: one to a line, in an array, or one document after another."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from graspkit.errors import DataError
from graspkit.tables.frames import frame_table, series_of
from graspkit.tables.table import Block, Spelling, Table
from graspkit.tables.text import File

MAX_KEYS = 1000
_MAX_OPENINGS = 500  # brackets in one line; polars' parser recurses into each
_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,]*")

Record = Mapping[str, Any]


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
    wanted = 0  # a record that blocks cut short is tried again once there is twice the text
    for block in _blocks_then_end(file):
        text += block
        if block and len(text) < wanted:
            continue
        at = counted = 0
        fault = None
        while (at := _skip(text, at)) < len(text):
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
        raise _invalid(file, line, "the file ends before this does")


def _blocks_then_end(file: File) -> Iterator[str]:
    yield from (block for _, block in file.blocks())
    yield ""


def _skip(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    assert between
    return between.end()


def _invalid(file: File, line: int, why: str) -> DataError:
    return DataError(f"{file.name}, line {line} is not valid JSON: {why}.")


def json_table(file: File, schema: Mapping[str, Any] | None = None) -> Table:
    """`schema` gives the keys and their types, where they are known beforehand."""
    blocks = []
    for line, text in file.blocks():
        block = _one_to_a_line(line, text, schema)
        if block is None:
            return records_table(records(file), file.name, file.spelling, "line")
        blocks.append(block)
    typed = {pair for block in blocks for pair in block.rows.schema.items() if pair[1] != pl.Null}
    if not 0 < len(typed) == len(dict(typed)) <= MAX_KEYS:  # a key's type differs between blocks
        return records_table(records(file), file.name, file.spelling, "line")
    rows = pl.concat((block.rows for block in blocks), how="diagonal_relaxed")
    places = pl.concat(block.places for block in blocks)
    return frame_table(rows, file.name, file.spelling, places, "line")


def _one_to_a_line(line: int, text: str, schema: Mapping[str, Any] | None) -> Block | None:
    """By polars, which is several times as quick, if the block is regular JSON Lines."""
    lines = pl.Series([text]).str.split("\n").explode().str.strip_chars()
    filled = lines != ""
    lines = lines.filter(filled)
    if not (lines.str.starts_with("{") & lines.str.ends_with("}")).all():
        return None
    long = lines.filter(lines.str.len_bytes() > _MAX_OPENINGS)
    if (long.str.count_matches(r"[\[{]") > _MAX_OPENINGS).any():
        return None
    try:
        rows = pl.read_ndjson(text.encode(), schema=schema, infer_schema_length=None)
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
