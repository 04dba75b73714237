"""Dates as people write them, measured in days since 1970."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import TypeAlias

from dendria._errors import InputError
from dendria._messages import Wording
from dendria._table.cells import tidy
from dendria._table.sheet import Field

DateReadings: TypeAlias = Mapping[bool, float]
"""The value of a date with the day first (True) and with the month first (False), where valid."""

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_CLOCK = (
    r"(?:[ T,]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _CLOCK, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<middle>\d\d?)(?P=mark){_YEAR}",
        rf"(?P<day>\d\d?)[- ](?P<month>[a-z]{{3,9}})\.?[- ]{_YEAR}",
        r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    )
]
_WITH_ZONE = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+ ?(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)")
_SECONDS_PER_DAY = 86_400

_NOT_DAY_FIRST = Wording(
    "not_day_first",
    "Row {row}, column {column!r}: {cell!r} is not a date when the day comes first. "
    "Write all the dates of the column in one way.",
)
_NOT_MONTH_FIRST = Wording(
    "not_month_first",
    "Row {row}, column {column!r}: {cell!r} is not a date when the month comes first. "
    "Write all the dates of the column in one way.",
)


def parse_date(text: str) -> DateReadings:
    """The readings of a cell as a date: none if it holds something else."""
    text = tidy(text)
    if _WITH_ZONE.fullmatch(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(re.sub(" ?(UTC|GMT)$", "Z", text))
            days = moment.timestamp() / _SECONDS_PER_DAY
            return {True: days, False: days}
    parts = next((match.groupdict() for form in _FORMS if (match := form.fullmatch(text))), None)
    if parts is None:
        return {}
    if "first" in parts:
        orders = {True: (parts["middle"], parts["first"]), False: (parts["first"], parts["middle"])}
    else:
        orders = dict.fromkeys((True, False), (parts["month"], parts["day"]))
    readings = {}
    for day_first, (month, day) in orders.items():
        with suppress(ValueError):
            readings[day_first] = _days(parts["year"], month, day) + _part_of_day(parts)
    return readings


def settle_dates(
    field: Field, dates: Mapping[str, DateReadings], day_first: bool | None
) -> dict[str, float]:
    """The value of each date of one column, which must agree on the order of day and month."""
    if day_first is None:
        day_first = _order_of_column(field, dates)
    for text, readings in dates.items():
        if day_first not in readings:
            fault = _NOT_DAY_FIRST if day_first else _NOT_MONTH_FIRST
            raise InputError(fault(**field.locate(text)))
    return {text: readings[day_first] for text, readings in dates.items()}


def _order_of_column(field: Field, dates: Mapping[str, DateReadings]) -> bool:
    for readings in dates.values():
        if len(readings) == 1:
            return True in readings
    for text, readings in dates.items():
        if readings[True] != readings[False]:
            raise InputError(
                "ambiguous_date",
                "Row {row}, column {column!r}: {cell!r} could begin with the day or with the "
                "month. Say which (day_first=).",
                shell="Row {row}, column {column!r}: {cell!r} could begin with the day or with the "
                "month. Say which (--day-first or --month-first).",
                **field.locate(text),
            )
    return True


def _days(year: str, month: str, day: str) -> float:
    full_year = int(year)
    if len(year) == 2:
        full_year += 2000 if full_year < 69 else 1900  # the POSIX rule
    if month.isalpha():
        month_number = [name.startswith(month.lower()) for name in _MONTHS].index(True) + 1
    else:
        month_number = int(month)
    return datetime(full_year, month_number, int(day), tzinfo=UTC).timestamp() / _SECONDS_PER_DAY


def _part_of_day(parts: Mapping[str, str]) -> float:
    hour, minute, second = (float(parts[unit] or 0) for unit in ("hour", "minute", "second"))
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    return (3600 * hour + 60 * minute + second) / _SECONDS_PER_DAY
