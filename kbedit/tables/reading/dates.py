"""Dates as spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = r"(?:[T ]\d\d?:\d\d.*)?"
# strptime would read the names of months in the user's locale, and so differ between machines.
_DATE = re.compile(rf"(\d{{1,4}}|[a-z]+)([-/., ]+)(\d\d?|[a-z]+)[-/., ]+(\d{{1,4}}){_TIME}", re.I)


def readings(text: str) -> dict[str, str]:
    """The date that `text` is, as "2026-03-01", under each order of its parts that makes it one."""
    if not (found := _DATE.fullmatch(text)):
        return {}
    first, mark, second, third = found.groups()
    orders = {"day first": (third, second, first), "month first": (third, first, second)}
    if len(first) == 4 and first.isdigit():
        orders = dict.fromkeys(orders, (first, second, third))
    elif second.isalpha() or (mark == "." and first.isdigit()):
        orders["month first"] = orders["day first"]  # as everyone writes who uses points
    elif first.isalpha():
        orders["day first"] = orders["month first"]
    dates = {}
    for order, (year, month, day) in orders.items():
        with suppress(ValueError):
            number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
            if len(year) == 4:
                dates[order] = date(int(year), number, int(day)).isoformat()
    return dates


def evident_order(dates: Iterable[dict[str, str]]) -> str | None:
    """The order shown by those dates that can be read only one way, if they agree."""
    orders = {order for found in dates if len(found) == 1 for order in found}
    return orders.pop() if len(orders) == 1 else None
