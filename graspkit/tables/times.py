"""Reads dates and times as people write them. One that could mean two moments is refused."""

import re

import polars as pl

from graspkit.tables.numbers import Refuse
from graspkit.tables.table import Spelling

TIME = pl.Datetime("us", "UTC")
LOCAL_TIME = pl.Datetime("us")

_ISO = r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?$"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WRITTEN = r"""(?x) ^ (?: (?:mon|tue|wed|thu|fri|sat|sun) [a-z]* ,? \s* )?
    (?<first> \d{1,4} | [a-z]{3,9} ) (?:st|nd|rd|th)? (?<mark> [-/.\s年] ) \s*
    (?<second> \d{1,2} | [a-z]{3,9} ) (?:st|nd|rd|th)? [-/.,\s月]+ (?<third> \d{1,4} ) 日?
    (?: [t,\s]+ (?<hour> \d{1,2} ) [:.] (?<minute> \d\d )
        (?: [:.] (?<seconds> \d\d ) (?: [.,:] (?<fraction> \d+ ) )? )?
        \s* (?: (?<half> [ap] ) \.? m \.? )? )?
    \s* (?<utc> z | utc | gmt )?
    (?: (?<sign> [+-] ) (?<off_hours> \d\d? ) :? (?<off_minutes> \d\d )?
        (?: \s* \( [^()]* \) )? )? $"""
# A number is taken for a time only if it then falls from 1990 to 2100.
_UNIX_SECONDS = (631_152_000, 4_102_444_800)
_YEAR_2200 = 7_258_118_400
_DAY = 86_400
_DAYS_TO_1970 = 25_569  # as spreadsheets count them


def parse_uniform(text: pl.Series) -> pl.Series:
    """A fast path: read text that is all ISO times or all numbers. Other text is left as it is."""
    sample = text.drop_nulls().head(1)
    if sample.str.contains(_ISO).any():
        typed = _iso_times(text, sample)
    elif sample.str.contains(r"^\d{4,}\.\d+$").any():
        typed = text.cast(pl.Float64, strict=False).fill_nan(None)
    else:
        typed = text.cast(pl.Int64, strict=False)
    return typed if typed.null_count() == text.null_count() else text


def _iso_times(text: pl.Series, sample: pl.Series) -> pl.Series:
    def parsed(times: pl.Series, ending: str) -> pl.Series:
        pattern = f"%Y-%m-%d{sample[0][10]}%H:%M:%S{ending}"
        return times.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)

    ending = sample[0][19:]
    general = "%.f%#z" if re.search("[Z+-]", ending) else "%.f"
    if not ((text.str.len_bytes() == len(sample[0])) & text.str.ends_with(ending)).all():
        return parsed(text, general)
    # A pattern of fixed width is eight times as quick, so a shared ending is read just once.
    first = parsed(sample, general)
    return (
        parsed(text, ending).to_physical()
        - parsed(sample, ending).to_physical()
        + first.to_physical()
    ).cast(first.dtype)


def numbers_as_times(numbers: pl.Series, column: str) -> pl.Series:
    """Numbers as times, if they are Unix times or a spreadsheet's days. Others stay as they are."""
    low, high = numbers.min(), numbers.max()
    if not (isinstance(low, int | float) and isinstance(high, int | float)):
        return numbers
    for per_second in (1, 10**3, 10**6, 10**9):
        if _UNIX_SECONDS[0] <= low / per_second and high / per_second < _UNIX_SECONDS[1]:
            micros = numbers // 1000 if per_second > 10**6 else numbers * (10**6 // per_second)
            return micros.round().cast(pl.Int64).cast(TIME)
    first, last = (_DAYS_TO_1970 + seconds / _DAY for seconds in _UNIX_SECONDS)
    if first <= low and high < last and ("date" in column.lower() or (numbers % 1 != 0).any()):
        seconds = ((numbers - _DAYS_TO_1970) * _DAY).round().cast(pl.Int64)
        return (seconds * 10**6).cast(LOCAL_TIME)
    return numbers


def implausible(times: pl.Series) -> pl.Series:
    return ~times.to_physical().is_between(-_DAY * 10**6, _YEAR_2200 * 10**6)


def in_utc(local: pl.Series, zone: str | None) -> pl.Series:
    """Convert local times in `zone` to UTC. Where clocks go back, the earlier time is taken."""
    if zone is None:
        return local.dt.replace_time_zone("UTC")

    def placed(times: pl.Series) -> pl.Series:
        return times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")

    # A clock that was not yet changed to summer time can show a time that does not exist. Add an
    # hour.
    return placed(local).fill_null(placed(local.dt.offset_by("1h"))).dt.convert_time_zone("UTC")


def parse_times(text: pl.Series, spelling: Spelling, refuse: Refuse) -> pl.Series:
    """Read the result of `tidied` as times, or as null. They are in UTC if any has an offset."""
    parts = text.str.extract_groups(_WRITTEN).struct.unnest()
    day_first, month_first = (
        parts.select(_local_time(order)).to_series() for order in ("dmy", "mdy")
    )
    order = spelling.date_order
    if order is None:
        only_day = (day_first.is_not_null() & month_first.is_null()).any()
        only_month = (month_first.is_not_null() & day_first.is_null()).any()
        order = "mdy" if only_month else "dmy"
        # A date with full stops, such as 02.03.2026, always has the day first.
        if only_day == only_month:
            refuse(
                day_first.ne_missing(month_first) & (parts["mark"] != "."),
                "may have the day or the month first. Write it as 2026-03-22"
                f"{spelling.or_name('date_order', 'dmy')}.",
            )
    local = day_first if order == "dmy" else month_first
    has_offset = parts["utc"].is_not_null() | parts["sign"].is_not_null()
    if not has_offset.any():
        return local
    if spelling.time_zone is None:
        refuse(
            local.is_not_null() & ~has_offset,
            "has no offset, while other times there have one. Add it"
            f"{spelling.or_name('time_zone', 'UTC')}.",
        )
    minutes = _number("off_hours").fill_null(0) * 60 + _number("off_minutes").fill_null(0)
    east = pl.when(pl.col("sign") == "-").then(-minutes).otherwise(minutes)
    shifted = parts.select(pl.lit(local) - pl.duration(minutes=east)).to_series()
    return in_utc(shifted, None).zip_with(has_offset, in_utc(local, spelling.time_zone))


def _number(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64, strict=False)


def _local_time(order: str) -> pl.Expr:
    """Build a local time from the parts. `order` decides if the day or month could be first."""
    first, second, third = pl.col("first"), pl.col("second"), pl.col("third")
    months = {name: str(number) for number, name in enumerate(_MONTHS, 1)}
    named = [part.str.head(3).replace_strict(months, default=None) for part in (first, second)]
    year_first = first.str.contains(r"^\d{4}$")
    month_first = ~year_first & named[1].is_null() & (named[0].is_not_null() | (order == "mdy"))
    # A two-digit year is refused in 26-03-02, as that could start with the year too.
    short_year = (third.str.len_bytes() == 2) & ((pl.col("mark") != "-") | named[1].is_not_null())
    century = pl.when(third < "70").then(pl.lit("20")).otherwise(pl.lit("19"))
    year = (
        pl.when(year_first)
        .then(first)
        .when(short_year)
        .then(century + third)
        .when(third.str.len_bytes() == 4)
        .then(third)
    )
    month = pl.coalesce(*named, pl.when(month_first).then(first).otherwise(second))
    day = pl.when(year_first).then(third).when(month_first).then(second).otherwise(first)
    hour = _number("hour").fill_null(0)
    on_half = hour % 12 + 12 * (pl.col("half") == "p").cast(pl.Int64)
    clock = [on_half.fill_null(hour), *(pl.col(p).fill_null("00") for p in ("minute", "seconds"))]
    spelt = pl.format(
        "{}-{}-{} {}:{}:{}.{}", year, month, day, *clock, pl.col("fraction").fill_null("0")
    )
    return spelt.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False, cache=False)
