"""Opening hours, written as schema.org writes them: "Mo-Fr 09:00-12:00,14:00-18:00"."""

import re
from collections.abc import Iterable, Iterator

from extractors.fields import FieldKind
from extractors.fields.structured import ItemProperty, objects, texts
from extractors.html.pagetext import FieldMatch, PageText, zeroed
from ontologies.text import flatten

DAYS = ("Mo", "Tu", "We", "Th", "Fr", "Sa", "Su")
_WEEK = len(DAYS)
_DAY_INDEX = {
    name: index
    for names in ("lun mar mer jeu ven sam dim", "mon tue wed thu fri sat sun", "mo tu we th fr sa su")
    for index, name in enumerate(names.split())
}
_DAY = (
    r"\b(?:(?:lun|mar|mercre|jeu|vendre|same)dis?|dimanches?|(?:mon|tues|wednes|thurs|fri|satur|sun)days?"
    r"|lun|mar|mer|jeu|ven|sam|dim|mon|tue|wed|thu|fri|sat|sun|mo|tu|we|th|fr|sa|su)\b\.?"
)
_EVERY_DAY = r"tous les jours|7 ?j(?:ours)? ?(?:/|sur) ?7|every day|daily"
_ONE_DAY, _ALL_WEEK = re.compile(_DAY), re.compile(_EVERY_DAY)
_DAYS = re.compile(
    rf"(?=[dejflmstvw7])(?P<days>(?:{_EVERY_DAY})(?: sauf(?: le)? {_DAY}(?:(?:,| et)(?: le)? {_DAY})?)?"
    rf"|{_DAY}(?:[ ,]{{0,2}}(?:(?:au|a|to|et|and|&|-|/|\?)(?: le)? ?)?{_DAY}){{0,6}})"
    r"(?:[\s:,|.(-]|\b(?:de|from|matin|midi|soir|apres-midi|inclus|ouvert|non-stop|en continu"
    r"|et jours feries)\b){0,12}\Z"
)
_DAYS_AFTER = re.compile(rf"[ ,(]{{1,2}}(?:du )?(?P<days>{_EVERY_DAY}|{_DAY}(?: au |-){_DAY})(?! sauf| de \d| ?:)")
_TIME = r"(\d\d?)(?: ?h(?:eures?)?(?: ?([0-5]\d)(?![\dh:]))?|:([0-5]\d)(?::00)?|(?= ?[ap]m))(?: ?([ap]m))?"
_SPAN = rf"{_TIME} ?(?:-|a|to|/|\?|jusqu'a) ?{_TIME}"
_ONE_SPAN = re.compile(_SPAN)
_SPANS = re.compile(rf"(?=\d)(?<!\d){_SPAN}(?:(?:[\s,/|&;-]|\b(?:et|de|puis|and)\b){{1,8}}{_SPAN}){{0,2}}")
_CLOSED = re.compile(r"\bfermee?s? (?:le |du )?\Z")
_CLOCK = re.compile(rb"0(?=[ :ahp])(?: ?h|:0| ?[ap]m)")
_TIME_LENGTH = len("09:00")
_NOON, _MIDNIGHT = 12, 24
_DAYS_REACH, _CLOSED_REACH = 80, 12  # characters: from the days to their times; from "fermé" to the days
_RULES_APART = 4  # characters; rules that are closer follow each other


def day_index(name: str) -> int | None:
    """From 0 for Monday, of a day's name in French or English."""
    return _DAY_INDEX.get(name[:3].lower().rstrip("."))


def format_hours(days: Iterable[int], spans: str) -> str:
    runs: list[list[int]] = []
    for day in sorted(set(days)):
        if runs and runs[-1][1] == day - 1:
            runs[-1][1] = day
        else:
            runs.append([day, day])
    return ",".join(DAYS[a] if a == b else f"{DAYS[a]}-{DAYS[b]}" for a, b in runs) + f" {spans}"


def read_hours(flat: str) -> Iterator[tuple[str, int, int]]:
    """Each rule of a flattened text, with its span. Days that follow each other with the same times are one rule."""
    rules: list[tuple[set[int], str, int, int]] = []
    done = 0
    for clock in _CLOCK.finditer(zeroed(flat)):
        start = clock.start() - flat[max(0, clock.start() - 1) : clock.start()].isdigit()
        times = _SPANS.match(flat, start) if start >= done else None
        if times is None:
            continue
        days = _DAYS.search(flat, max(done, start - _DAYS_REACH), start)
        done = times.end()
        if days is None and (days := _DAYS_AFTER.match(flat, done)):
            done = days.end()
        if (
            days is None
            or not (spans := _spans(times[0]))
            or _CLOSED.search(flat, max(0, days.start() - _CLOSED_REACH), days.start())
        ):
            continue
        if rules and rules[-1][1] == spans and days.start() - rules[-1][3] < _RULES_APART:
            rules[-1] = (rules[-1][0] | _days(days["days"]), spans, rules[-1][2], done)
        else:
            rules.append((_days(days["days"]), spans, min(start, days.start()), done))
    return ((format_hours(days, spans), start, end) for days, spans, start, end in rules if days)


def _days(written: str) -> set[int]:
    days: set[int] = set()
    previous, previous_end = None, 0
    for match in _ONE_DAY.finditer(written):
        day = day_index(match[0]) or 0
        if previous is not None and written[previous_end : match.start()].strip() in ("au", "a", "to", "-", "?"):
            days.update((previous + step) % _WEEK for step in range((day - previous) % _WEEK))
        days.add(day)
        previous, previous_end = day, match.end()
    return set(range(_WEEK)) - days if _ALL_WEEK.match(written) else days


def _spans(written: str) -> str:
    times = []
    for match in _ONE_SPAN.finditer(written):
        for hour, minutes, after_colon, half in (match.groups()[:4], match.groups()[4:]):
            hours = int(hour) % _NOON + _NOON * (half == "pm") if half else int(hour)
            if hours > _MIDNIGHT:
                return ""
            times.append(f"{hours:02}:{minutes or after_colon or '00'}")
    return ",".join(f"{opens}-{closes}" for opens, closes in zip(times[::2], times[1::2], strict=True))


def find_hours(page: PageText) -> Iterator[FieldMatch]:
    return (FieldMatch("hours", value, page, start, end) for value, start, end in read_hours(page.flat))


def _read_written(found: ItemProperty) -> Iterator[FieldMatch]:
    for written in texts(found.content):
        for value, _, _ in read_hours(flatten(written)):
            yield found.match(value, written)


def _read_specification(found: ItemProperty) -> Iterator[FieldMatch]:
    spans_by_day: dict[int, list[str]] = {}
    for rule in objects(found.content):
        times = ["".join(texts(rule.get(name)))[:_TIME_LENGTH].zfill(_TIME_LENGTH) for name in ("opens", "closes")]
        if times[0] != times[1] and all(re.fullmatch(r"\d\d:\d\d", time) for time in times):
            for name in texts(rule.get("dayOfWeek")):
                if (day := day_index(name.rpartition("/")[2])) is not None:
                    spans_by_day.setdefault(day, []).append("-".join(times))
    days_by_spans: dict[str, list[int]] = {}
    for day, spans in sorted(spans_by_day.items()):
        days_by_spans.setdefault(",".join(sorted(set(spans))), []).append(day)
    values = (format_hours(days, spans) for spans, days in days_by_spans.items())
    return (found.match(value, value) for value in values)


HOURS = FieldKind(
    "hours",
    "schema:openingHours",
    "Opening hours",
    "Horaires",
    plural="hours",
    find=find_hours,
    properties={"openingHours": _read_written, "openingHoursSpecification": _read_specification},
)
