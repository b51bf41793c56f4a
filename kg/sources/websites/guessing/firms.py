"""The labels that shops, trades and companies make of their names."""

from collections.abc import Iterator

from simplemma import is_known

from extractors.matching.firm_names import COMMON, SMALL_WORDS, FirmName
from extractors.text.wordlists import FIRST_NAMES, split_words
from kg.sources.websites.guessing.spelling import (
    PLACE,
    WEIGHTS,
    Choices,
    Labels,
    Setting,
    Words,
    short_towns,
    significant,
    spellings,
    trimmed,
)
from ontologies.text import words as words_of

SHORTEST_ACRONYM = 3
ARTICLES, OF = {"le", "la", "les", "l"}, ("de", "du", "des", "d")
NAME, CORE, FRAME, BRAND = (WEIGHTS[table] for table in ("name", "core", "frame", "brand"))
CORPORATE = frozenset(split_words(BRAND["corporate_words"]))


def name_labels(name: Words, setting: Setting) -> Iterator[tuple[str, float]]:
    """The name proper, with or without its trade and its place."""
    head, core, tail = _split(name)
    cores, has_town = _cores(core, setting.town)
    if len(name) == len(core) == 2 and not SMALL_WORDS & set(core):
        # Perhaps a first name and a surname, which goes alone beside the trade.
        for rank, trade in enumerate(setting.trades[:2]):
            for surname, usual in ((core[1], NAME["surname"]), (core[0], NAME["first_word"])):
                weight = usual * NAME["each_later_trade"] ** rank
                yield from spellings([(surname,), (trade,)], weight)
                yield from spellings([(trade,), (surname,)], weight)
    places = _places(setting, has_town)
    yield from spellings([name], NAME["as_written"])
    for (before, after), framing in _frames(head, tail, setting.trades):
        for words, weight in cores:
            # "du" makes sense only after the trade: hotel-du-parc, but not du-parc.
            if not before and words and words[0] in OF and len(words) > 1:
                continue
            for place, placing in places:
                if not set(place) & set(words):
                    yield from spellings([before, words, after, place], framing * weight * placing)
        if setting.town and (before or after):
            for place, weight in short_towns(setting.town):
                yield from spellings([before or after, place], PLACE["trade_and_town"] * framing * weight)


def brand_labels(name: Words, setting: Setting) -> Iterator[tuple[str, float]]:
    """A company goes by the start of its name, less the words of its place in a group: "Somfy Activités France"."""
    words = tuple(word for word in significant(name) if word not in CORPORATE)
    if not words or name[0] in SMALL_WORDS or words[0] in COMMON:
        return
    # With a known trade, or a trade word in it, the name is more likely a shop's or a person's.
    worth = BRAND["of_a_trade"] if setting.trades or COMMON.intersection(words) else 1.0
    brands: Choices = [(words, 1.0)]
    if len(words) < len(significant(name)):
        yield from spellings([words], worth * BRAND["without_corporate_words"])
    if len(words) > 1 and not is_plain_word(words[0]):
        brands.append((words[:1], BRAND["first_word"]))
        yield words[0], worth * BRAND["first_word"]
    if len(words) > 2:
        yield from spellings([words[:2]], worth * BRAND["first_two_words"])
    for brand, weight in brands:
        if len(brand) == 1:
            yield from framed(brand[0], BRAND["frames"], worth * weight, setting)


def is_plain_word(word: str) -> bool:
    """A word of the dictionary, or a first name. Alone, it is nearly always someone else's domain."""
    return word in FIRST_NAMES or is_known(word, lang="fr")


def initials_labels(name: str, setting: Setting) -> Iterator[tuple[str, float]]:
    """With the legal form, and without: the S of an acronym is often "société"."""
    for spelling in (FirmName.of(name).plain, words_of(name)):
        words = [word for word in spelling if word not in SMALL_WORDS and len(word) > 1]
        if len(words) >= SHORTEST_ACRONYM and words[0] not in COMMON:
            initials = "".join(word[0] for word in words)
            yield initials, NAME["initials"]
            yield initials + setting.department, NAME["initials_and_department"]
            if words[-1] == "france":
                yield from spellings([(initials[:-1],), ("france",)], NAME["initials"])


def framed(label: str, frames: dict[str, float], weight: float, setting: Setting) -> Labels:
    """`label` in each of the `frames` that the firm has the parts for, such as "{}-{town}"."""
    parts = {"town": "-".join(setting.town), "joined_town": "".join(setting.town), "department": setting.department}
    parts["trade"] = setting.trades[0] if setting.trades else ""
    lacking = [f"{{{name}}}" for name, value in parts.items() if not value]
    return [
        (frame.format(label, **parts), weight * usual)
        for frame, usual in frames.items()
        if not any(name in frame for name in lacking)
    ]


def _places(setting: Setting, has_town: bool) -> Choices:
    places: Choices = [((), 1.0)]
    if setting.town:
        usual = PLACE["town_in_name" if has_town else "town"]
        places += [(words, weight * usual) for words, weight in short_towns(setting.town)]
    if setting.department:
        places.append(((setting.department,), PLACE["department_if_roaming" if setting.roams else "department"]))
    return places


def _split(name: Words) -> tuple[Words, Words, Words]:
    """Trade words in front, the name proper, and trade words behind."""
    plain = [at for at, word in enumerate(name) if word not in COMMON and word not in SMALL_WORDS]
    if not plain:
        return (name[:1], name[1:], ()) if name[0] in COMMON and len(name) > 1 else ((), name, ())
    start, end = plain[0], plain[-1] + 1
    while start and name[start - 1] in SMALL_WORDS:
        start -= 1
    # In "Hôtel Le Relais du Lac", the article opens the name proper.
    start = next((at for at in range(start) if name[at] in ARTICLES or name[at] in ("du", "des", "au")), start)
    while 1 < start < len(name) and name[start - 1] in COMMON and name[start] in OF:
        start -= 1
    return name[:start], name[start:end], name[end:]


def _frames(head: Words, tail: Words, trades: Words) -> list[tuple[tuple[Words, Words], float]]:
    """What stands before and after the name proper."""
    head, tail = significant(head), significant(tail)
    frames: list[tuple[tuple[Words, Words], float]] = [((head, tail), 1.0)]
    if head or tail:
        frames.append((((), ()), FRAME["dropped"]))
        if len(head + tail) > 1:
            moved = 1 if head else FRAME["moved_to_front"]
            for rank, word in enumerate(head + tail):
                frames.append((((word,), ()), FRAME["each_later_word"] ** rank * moved))
            frames += [(((), tail[:1]), FRAME["first_behind"])] if tail else []
        else:
            frames.append(((tail, head), FRAME["swapped_behind" if head else "swapped_to_front"]))
    for rank, trade in enumerate(trade for trade in trades if trade not in head + tail):
        weight = FRAME["other_trade_added" if head or tail else "trade_added"] * NAME["each_later_trade"] ** rank
        added = tuple(trade.split("-"))
        frames += [((added, ()), weight), (((), added), weight * FRAME["added_behind"])]
    return frames


def _cores(core: Words, town: Words) -> tuple[Choices, bool]:
    """Spellings of the name proper, and whether the town is part of it."""
    choices: Choices = [(core, 1.0)]
    local = {word for word in town if word not in SMALL_WORDS}
    away = trimmed(tuple(word for word in core if word not in local))
    has_town = bool(away) and len(away) < len(trimmed(core))
    if has_town:
        lead = core[: core.index(away[0])] if core[0] in SMALL_WORDS else ()
        choices.append((tuple(word for word in lead if word in SMALL_WORDS) + away, CORE["without_town"]))
    for words, weight in list(choices):
        bare, telling = trimmed(words), significant(words)
        if bare and bare != words:
            choices.append((bare, CORE["without_article"] * weight))
            if words[0] == "de" and words[1] in ARTICLES:
                choices.append((words[1:], CORE["without_de"] * weight))
        if telling and telling != bare:
            choices.append((telling, CORE["without_small_words"] * weight))
        if len(telling) > 1:
            choices += [(word, CORE["one_word"] * weight) for word in (telling[:1], telling[-1:])]
        if len(telling) > 2:
            choices.append((telling[:2], CORE["two_words"] * weight))
        if len(words) == 2 == len(telling):
            choices.append((words[::-1], CORE["reversed"] * weight))
        if "saint" in words:
            choices.append((tuple("st" if word == "saint" else word for word in words), CORE["st"] * weight))
    return choices, has_town
