"""Dates and times as people write them, read as UTC."""

import re
from datetime import date, datetime

import polars as pl
from dateutil import parser

from trustprop.base.errors import InputError, quoted
from trustprop.model.records import TIME
from trustprop.sources.tables.table import Table
from trustprop.sources.tables.values import present

_SECOND = 10**6  # microseconds
_DAY = 86_400  # seconds
_NO_DATE = r"^0000-00-00[0: T.]*$"  # how MySQL writes a missing date
_EARLIEST, _LATEST = datetime(1000, 1, 1), datetime(3000, 1, 1)  # any other year is a misreading
_LONGEST_DAY = 40  # characters; "Wednesday, the 30th of September, 2020" fits
# The unit of a column of numbers is inferred from the range that holds them all.
_YEARS = (1900, 2100)
_RUN_TOGETHER = {"%Y%m%d": (19e6, 21e6), "%Y%m%d%H%M%S": (19e12, 21e12)}  # the same years
_SPREADSHEET_DAYS = (20_000, 80_000)  # days since 1899-12-30: the years 1954 to 2119
_SPREADSHEET_1970 = 25_569  # the day on which Unix time starts
_MOST_UNIX_SECONDS = 1e11  # the year 5138, so a larger number must be in a smaller unit
_ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6}
_ZONES |= {"PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_CLOCK = (
    r"(?i)^(?<before>.*?)(?:T|,?\s+(?:at\s+)?)(?<hour>[01]?\d|2[0-3]):(?<minute>[0-5]\d)"
    r"(?::(?<second>[0-5]\d(?:[.,]\d+)?))?\s*(?:(?<half>[ap])\.?m\.?)?"
    rf"\s*(?<zone>{'|'.join(_ZONES)})?\s*(?:(?<sign>[+-])(?<east>\d\d):?(?<rest>\d\d)?)?"
    r"(?<after>\s+\d{4})?$"
)
_NUMERIC_DAY = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
_UNKNOWN = "{value} is not a date that trustprop knows. Write it as 2021-03-04 or 2021-03-04 10:30."
_UNCLEAR = (
    "{value} may have the day or the month first, and no other date tells."
    " Give `date_order=dmy` or `date_order=mdy`."
)


def times(table: Table, column: str, is_needed: bool = True) -> pl.Series:
    """Parse a column of times. An ambiguous or unreadable one raises if `is_needed`, or is null."""
    cells = present(table[column])
    cells = cells.set(cells.str.contains(_NO_DATE).fill_null(False), None)
    iso = cells.str.replace(" ", "T", literal=True)
    parsed = iso.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f", time_unit="us", strict=False)
    if parsed.null_count() > cells.null_count():
        numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        written = pl.select(pl.when(numbers.is_null()).then(cells).alias(column)).to_series()
        parsed = _from_numbers(table, column, numbers).fill_null(
            _from_text(table, written, is_needed)
        )
    in_range = parsed.is_between(_EARLIEST, _LATEST).fill_null(False)
    table.refuse(cells.is_not_null() & ~in_range & is_needed, column, _UNKNOWN)
    return pl.select(pl.when(in_range).then(parsed).alias(column)).to_series()


def one_time(text: str | date, option: str) -> datetime:
    """The time given to an option. Only ISO dates are taken, since they cannot be misread."""
    try:
        moment = parser.isoparse(str(text))
    except ValueError:
        raise InputError(
            f"`{option}=` takes a date such as 2021-03-04, not {quoted(text)}."
        ) from None
    offset = moment.utcoffset()
    return moment.replace(tzinfo=None) - offset if offset else moment.replace(tzinfo=None)


def _from_numbers(table: Table, column: str, numbers: pl.Series) -> pl.Series:
    """Numbers as years, YYYYMMDD, spreadsheet days or Unix times, judged by the column's range."""
    known = numbers.filter(numbers.is_finite())
    if known.is_empty():
        return pl.repeat(None, len(numbers), dtype=TIME, eager=True)
    digits = numbers.cast(pl.Int64, strict=False).cast(pl.String)

    def are_between(low: float, high: float) -> bool:
        return not table.anywhere(column, f"outside {low} to {high}", ~known.is_between(low, high))

    if are_between(*_YEARS):
        return (digits + "0101").str.to_datetime("%Y%m%d", time_unit="us", strict=False)
    for layout, (low, high) in _RUN_TOGETHER.items():
        if are_between(low, high):
            days = digits.str.to_datetime(layout, time_unit="us", strict=False)
            if not table.anywhere(column, "no such day", days.null_count() > numbers.null_count()):
                return days
    if are_between(*_SPREADSHEET_DAYS):
        seconds = ((numbers - _SPREADSHEET_1970) * _DAY).round()
    else:  # Unix time in seconds, milliseconds, microseconds or nanoseconds
        most = _MOST_UNIX_SECONDS
        units = (unit for unit in (1, 1e3, 1e6) if are_between(-most * unit, most * unit))
        seconds = numbers / next(units, 1e9)
    return (seconds * _SECOND).round().cast(pl.Int64, strict=False).cast(TIME)


def _from_text(table: Table, cells: pl.Series, is_needed: bool) -> pl.Series:
    """Parse written dates: each distinct day alone, as they are few, and clock times in bulk."""
    parts = cells.str.extract_groups(_CLOCK).struct.unnest()
    days = (parts["before"] + parts["after"].fill_null("")).fill_null(cells)
    distinct = days.drop_nulls().unique().to_list()
    day_first, unclear = _order_of(table, cells.name, distinct)
    table.refuse(days.is_in(unclear) & is_needed, cells.name, _UNCLEAR)
    distinct = sorted(set(distinct) - set(unclear))
    parsed = pl.Series([_day(text, day_first) for text in distinct], dtype=TIME)

    def number(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64).fill_null(0)

    half = pl.col("half").str.to_lowercase()
    hour = (number("hour") % 12 + 12 * (half == "p")).fill_null(number("hour"))
    sign = pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    offset = sign * (number("east") + number("rest") / 60)
    offset += pl.col("zone").str.to_uppercase().replace_strict(_ZONES, default=0)
    seconds = (hour - offset) * 3600 + number("minute") * 60 + number("second")
    clock = parts.select((seconds * _SECOND).round().cast(pl.Int64).cast(pl.Duration("us")))
    known = pl.Series(distinct, dtype=pl.String)
    return days.replace_strict(known, parsed, default=None, return_dtype=TIME) + clock.to_series()


def _order_of(table: Table, column: str, days: list[str]) -> tuple[bool, list[str]]:
    """Whether the day comes before the month, and the dates that stay ambiguous."""
    numeric = [match for text in days if (match := _NUMERIC_DAY.fullmatch(text))]
    if table.hints.date_order:
        return table.hints.date_order == "dmy", []
    if table.anywhere(column, "day first", any(int(match[1]) > 12 for match in numeric)):
        return True, []
    if table.anywhere(column, "day second", any(int(match[3]) > 12 for match in numeric)):
        return False, []
    # Nobody who writes dates with dots puts the month first.
    return True, [each[0] for each in numeric if each[2] != "." and int(each[1]) != int(each[3])]


def _day(text: str, day_first: bool) -> datetime | None:
    try:
        if match := _NUMERIC_DAY.fullmatch(text):
            day, month = (match[1], match[3]) if day_first else (match[3], match[1])
            year = "%Y" if len(match[4]) == 4 else "%y"
            return datetime.strptime(f"{day} {month} {match[4]}", f"%d %m {year}")
        if ":" in text or len(text) > _LONGEST_DAY:
            return None
        # The parser fills in what the text lacks, so a date is complete if two defaults agree.
        one, other = (parser.parse(text, default=datetime(2000 + n, n, n)) for n in (1, 2))
    except (ValueError, OverflowError):
        return None
    return one.replace(tzinfo=None) if one == other else None
