"""Reads a table of AFM coefficients, as people and spreadsheets save it."""

import csv
import math
import os
from pathlib import Path

from graspkit.errors import DataError, InputError
from graspkit.simulation.learners import MAX_COEFFICIENT

MAX_BYTES = 20_000_000
_MAX_TITLE_ROWS = 50
# Each column's names. The later ones are those of DataShop's model values.
_COLUMNS = (
    ("concept", "skill", "kc", "kc name"),
    ("intercept", "intercept (logit)"),
    ("slope",),
)


def read_afm(path: str | os.PathLike[str]) -> dict[str, tuple[float, float]]:
    """Each concept's intercept and slope, from CSV with those three columns."""
    lines = _text(path).splitlines(keepends=True)
    start, separator, header = _find_header(path, lines)
    places = [_column(path, header, names) for names in _COLUMNS]
    coefficients: dict[str, tuple[float, float]] = {}
    rows = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True)
    try:
        for row in rows:
            where = f"{path}, line {start + 1 + rows.line_num}"
            cells = [cell.strip() for cell in row] + [""] * len(header)
            if not any(cells) or [cell.casefold() for cell in cells[: len(header)]] == header:
                continue
            if any(cells[len(header) :]):
                raise DataError(
                    f"{where}: more cells than the header has. Put quotes around a cell that "
                    f"holds {separator!r}."
                )
            concept, intercept, slope = (cells[place] for place in places)
            if not concept:
                raise DataError(f"{where}: the row names no concept. Name it, or remove the row.")
            if concept.startswith(("'=", "'+", "'-", "'@")):  # kept as text for spreadsheets
                concept = concept[1:]
            pair = _number(where, "intercept", intercept), _number(where, "slope", slope)
            if coefficients.setdefault(concept, pair) != pair:
                raise DataError(f"{where}: {concept!r} has an earlier row that differs. Keep one.")
    except csv.Error as error:
        raise DataError(f"{path}, line {start + 1 + rows.line_num}: {error}.") from error
    if not coefficients:
        raise DataError(f"{path} has a header and no rows. Add a row for each concept.")
    return coefficients


def _text(path: str | os.PathLike[str]) -> str:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, TypeError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot read {path}: {reason}. Name a CSV file.") from error
    if len(content) > MAX_BYTES:
        raise DataError(f"{path} is over {MAX_BYTES:,} bytes. An AFM table has a row per concept.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise DataError(f"{path}, line {line}: not UTF-8 text. Save it as CSV in UTF-8.") from error


def _find_header(path: object, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's place among the lines, the separator it uses, and its names."""
    for place, line in enumerate(lines[:_MAX_TITLE_ROWS]):
        for separator in ",;\t|":
            names = [cell.strip().strip('"').strip().casefold() for cell in line.split(separator)]
            if all(set(names).intersection(column) for column in _COLUMNS):
                while not names[-1]:
                    names.pop()
                return place, separator, names
    raise DataError(
        f"{path} has no header with the columns concept, intercept and slope. Add one, "
        "and save the file as CSV in UTF-8."
    )


def _column(path: object, header: list[str], names: tuple[str, ...]) -> int:
    name = next(name for name in names if name in header)
    if header.count(name) > 1:
        raise DataError(f"{path} has more than one column named {name!r}. Keep one.")
    return header.index(name)


def _number(where: str, column: str, cell: str) -> float:
    # Log-odds never run to thousands, so a comma can only be a decimal mark.
    try:
        number = float(cell.replace(",", ".").replace("−", "-").replace("_", " "))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise DataError(f"{where}: the {column} {cell!r:.40} is not a number.")
    if abs(number) > MAX_COEFFICIENT:
        raise DataError(
            f"{where}: the {column} {cell!r:.40} is not on the log-odds scale. "
            "Was its decimal mark lost?"
        )
    return number
