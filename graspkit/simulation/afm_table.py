"""Reads a table of AFM coefficients, as people and spreadsheets save it."""

import math
import os
from itertools import chain

from graspkit.errors import DataError, needs_extra
from graspkit.simulation.learners import MAX_COEFFICIENT

# Each column's names. The later ones are those of DataShop's model values.
_COLUMNS = (
    ("concept", "skill", "kc", "kc name"),
    ("intercept", "intercept (logit)"),
    ("slope",),
)


def read_afm(path: str | os.PathLike[str]) -> dict[str, tuple[float, float]]:
    """Read a table of AFM coefficients. Needs the `analysis` extra.

    Args:
        path: A CSV file or a workbook, with the columns concept, intercept and slope.

    Returns:
        Each concept's intercept and slope, as log-odds.

    Raises:
        InputError: There is no such file.
        DataError: A column is missing, or a row cannot be read.
    """
    with needs_extra("analysis", "Reading AFM coefficients"):
        from graspkit.tables import open_table

    table = open_table(path, chain.from_iterable(_COLUMNS))
    columns = [table.find(*names) or table.require(names[0]) for names in _COLUMNS]
    coefficients: dict[str, tuple[float, float]] = {}
    for where, _, cells in table.rows():
        concept, intercept, slope = (cells[column] for column in columns)
        if not concept:
            raise DataError(f"{where}: the row names no concept. Name it, or remove the row.")
        if concept.startswith(("'=", "'+", "'-", "'@")):  # kept as text for spreadsheets
            concept = concept[1:]
        pair = _number(where, "intercept", intercept), _number(where, "slope", slope)
        if coefficients.setdefault(concept, pair) != pair:
            raise DataError(f"{where}: {concept!r} has an earlier row that differs. Keep one.")
    if not coefficients:
        raise DataError(f"{path} has a header and no rows. Add a row for each concept.")
    return coefficients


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
