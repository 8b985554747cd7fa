"""Numbers as people write them: with a decimal comma, in groups of three, or as a percentage."""

from collections.abc import Collection
from typing import Protocol

import polars as pl

from graspkit.tables.table import Table

# How programs write "no value", in lower case. DataShop's is the full stop.
MISSING = ["", ".", "-", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "nat", "\\n"]
_YES = ("true", "yes", "y", "t", "correct", "right", "pass", "passed")
_NO = ("false", "no", "n", "f", "incorrect", "wrong", "fail", "failed")
TRUTH = dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, 0)


class Refuse(Protocol):
    def __call__(self, faulty: pl.Series, why: str) -> None:
        """Raise an error for the first row that has one of the faulty values, if any."""


def tidied(values: pl.Series, keep: Collection[str] = ()) -> pl.Series:
    """Lower-case and normalise text. Words in `MISSING` become null, unless `keep` has them."""
    text = values.str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    missing = [word for word in MISSING if word not in keep]
    return pl.select(pl.when(~text.is_in(missing)).then(text)).to_series()


def parse_numbers(text: pl.Series, table: Table, refuse: Refuse) -> pl.Series:
    """Read the result of `tidied` as finite floats. What is not a number becomes null."""
    whole = text.cast(pl.Int64, strict=False)
    if whole.null_count() == text.null_count():
        return whole.cast(pl.Float64)
    text = text.str.replace("−", "-").str.replace_all(r"(\d)[ '’](\d{3})", "$1$2")
    percent = text.str.ends_with("%")
    text = text.str.strip_chars_end("% ")
    by_point, by_comma = _read_with_marks(text, ".", ","), _read_with_marks(text, ",", ".")
    decimal = table.spelling.decimal
    if decimal is None:
        only_point = (by_point.is_not_null() & by_comma.is_null()).any()
        only_comma = (by_comma.is_not_null() & by_point.is_null()).any()
        if only_point != only_comma:
            decimal = "point" if only_point else "comma"
        else:
            # 1.234 may mean 1234 only in a file split by semicolons, as those use decimal commas.
            doubtful = text.str.contains("[.,]" if table.separator == ";" else ",")
            refuse(
                doubtful & (by_point != by_comma),
                "may have a decimal point or a decimal comma. Write it without a mark between "
                f"thousands{table.spelling.or_name('decimal', 'comma')}.",
            )
    numbers = {"point": by_point, "comma": by_comma, None: by_point.fill_null(by_comma)}[decimal]
    scaled = pl.when(percent).then(numbers / 100).otherwise(numbers)
    return pl.select(pl.when(numbers.is_finite()).then(scaled)).to_series()


def _read_with_marks(text: pl.Series, decimal: str, group: str) -> pl.Series:
    grouped = text.str.contains(rf"^[+-]?[1-9]\d{{0,2}}([{group}]\d{{3}})+([{decimal}]\d*)?$")
    digits = text.str.replace_all(group, "", literal=True).str.replace(decimal, ".", literal=True)
    valid = grouped | ~text.str.contains(group, literal=True)
    return pl.select(pl.when(valid).then(digits.cast(pl.Float64, strict=False))).to_series()
