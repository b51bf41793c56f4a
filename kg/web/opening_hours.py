"""Opening hours in words, from the rules that the graph holds: "Mo-Fr 09:00-12:00,14:00-18:00"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from babel.dates import get_day_names
from flask_babel import get_locale, gettext

from extractors.fields.hours import DAYS

_DAY, _TIME = "|".join(DAYS), r"\d\d:\d\d"
_RULE = re.compile(rf"((?:{_DAY})(?:[-,](?:{_DAY}))*) ({_TIME}-{_TIME}(?:,{_TIME}-{_TIME})*)")
_HOUR = 60
_WHOLE_DAY = 24 * _HOUR
Span = tuple[int, int]  # minutes since midnight; one that runs into the next day ends past `_WHOLE_DAY`


@dataclass(frozen=True)
class Timetable:
    """A day that no rule names is left out: it is not known to be closed."""

    rows: list[tuple[str, list[str]]]  # days, and their times
    remarks: list[str]  # values that are no rule, as someone typed them
    disputed: bool  # a less sure rule gave other times for one of the days


def timetable(values: Iterable[str]) -> Timetable:
    """One week from values given surest first. A rule may add a lunch service to a day, but not contradict it."""
    week: dict[int, set[Span]] = {}
    remarks, disputed = [], False
    for value in values:
        if not (rule := _RULE.fullmatch(value)):
            remarks.append(value)
            continue
        spans = set(map(_span, rule[2].split(",")))
        for day in _days(rule[1]):
            known = week.setdefault(day, set())
            if any(opens < end and start < closes for opens, closes in spans - known for start, end in known):
                disputed = True
            else:
                known |= spans
    runs = groupby(range(len(DAYS)), key=lambda day: sorted(week.get(day, ())))
    rows = [(_days_in_words(list(days)), list(map(_span_in_words, times))) for times, days in runs if times]
    return Timetable(rows, remarks, disputed)


def _days(written: str) -> Iterable[int]:
    for run in written.split(","):
        first, last = DAYS.index(run[:2]), DAYS.index(run[-2:])
        yield from ((first + step) % len(DAYS) for step in range((last - first) % len(DAYS) + 1))


def _span(written: str) -> Span:
    opens, closes = (int(time[:2]) * _HOUR + int(time[3:]) for time in written.split("-"))
    return opens, closes if closes > opens else closes + _WHOLE_DAY


def _days_in_words(days: list[int]) -> str:
    names = get_day_names("wide", locale=get_locale())
    first, last = names[days[0]], names[days[-1]]
    if len(days) == len(DAYS):
        return str(gettext("Every day"))
    if len(days) == 1:
        return str(first.capitalize())
    if days[1] == days[-1]:
        return str(gettext("%(first)s and %(last)s", first=first.capitalize(), last=last))
    return str(gettext("%(first)s to %(last)s", first=first, last=last))


def _span_in_words(span: Span) -> str:
    opens, closes = span
    if closes - opens >= _WHOLE_DAY - 1:  # sites write 00:00-23:59
        return str(gettext("24 hours a day"))
    return str(gettext("%(opens)s – %(closes)s", opens=_time_in_words(opens), closes=_time_in_words(closes)))


def _time_in_words(since_midnight: int) -> str:
    hour, minutes = divmod(since_midnight % _WHOLE_DAY, _HOUR)
    if minutes:
        return str(gettext("%(hour)s:%(minutes)s", hour=hour, minutes=str(minutes).zfill(2)))
    return str(gettext("%(hour)s:00", hour=hour) if hour else gettext("midnight"))
