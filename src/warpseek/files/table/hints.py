"""What a name suggests. A hint alone makes no column a time or an index: it lowers how much the values must show."""

import re

from .column import Column

_SECONDS = r"s|secs?|seconds?"
_OTHER_UNITS = r"[mµμun]s(ecs?)?|(milli|micro|nano)(s|seconds?)|mins?|minutes|hours"
_TIME = re.compile(
    rf"((t|ts|elapsed|epoch) ?)?({_SECONDS}|{_OTHER_UNITS}|)( elapsed)?"
    r"|.*\b(times?|timestamps?|date|zeit|datum|temps|tiempo)\b.*"
)
DATE_PARTS = ("year|yr|y+", "month|mon?|m+", "day|dy|d+", "hour|hr|h+", "minute|min|mn|m+", "seconds?|sec|s+")
"""Patterns for their names, from the coarsest."""


def _is_like(column: Column, pattern: str) -> bool:
    return re.fullmatch(pattern, column.words) is not None


def hints_at_time(column: Column) -> bool:
    """A capital T is as often a temperature, and a unit in brackets must be one of time."""
    unit = re.search(r"[(\[](.*)[)\]]", column.name or "")
    if not column.words or (column.name in ("T", "Ts", "S") and (column.numbers < 1e9).all()):
        return False
    return bool(_TIME.fullmatch(column.words) and (not unit or _TIME.fullmatch(unit[1].lower())))


def hints_faintly_at_time(column: Column) -> bool:
    """As uptime and frame_ms do, but also lifetime and wind_ms."""
    return _is_like(column, r".*time.*|.* (ts|[mun]s|secs?|seconds)|[bhm]?jd( .*)?")


def has_unit_of_time(column: Column) -> bool:
    """Whether one stands below its name."""
    return re.fullmatch(rf"{_SECONDS}|{_OTHER_UNITS}|h", column.unit.strip("()[]")) is not None


def words_with_unit(column: Column) -> set[str]:
    """The words of its name, of the brackets after it, and of a unit of time below it."""
    name = re.sub(r"[(\[]", " ", f"{column.name or ''} {column.unit * has_unit_of_time(column)}")
    return set(column._replace(name=name).words.split())


def hints_at_other_unit(column: Column) -> bool:
    """Whether it names a unit of time that is not the second."""
    return any(re.fullmatch(rf"{_OTHER_UNITS}|h|days|year|ticks", word) for word in words_with_unit(column))


def hints_at_duration(column: Column) -> bool:
    return _is_like(column, r".*(dura[tcz]|dur[ée]e|dauer|\b(pace|length|total|moving)\b).*")


def hints_at_month(column: Column) -> bool:
    return _is_like(column, DATE_PARTS[1])


def hints_at_day_of_year(column: Column) -> bool:
    return _is_like(column, r"doy|day of (the )?year|j(ulian )?day")


def hints_at_counter(column: Column) -> bool:
    return _is_like(
        column, r"i|n|no|nr|(.* )?(index|idx|id|row|samples?|frame|step|tick|seq|counter)( no| nr| number)?"
    )


def hints_at_quantity(column: Column) -> bool:
    """Whether it may say what each row measures."""
    return _is_like(column, r"(sensor|variable|metric) ?(name|type|id)?")


def hints_at_source(column: Column) -> bool:
    """Whether it may say which series each row belongs to."""
    sources = "sensor|variable|metric|series|device|station|ticker|symbol|channel|tag|site|room"
    return _is_like(column, rf"(unique )?id|({sources}) ?(name|type|id|no|nr|number)?")


def hints_at_summary(label: str) -> bool:
    """Whether a row with this label may sum up the others."""
    return re.search(r"\b(totals?|sum|mean|average|avg)\b", label, re.IGNORECASE) is not None
