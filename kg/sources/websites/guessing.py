"""Domains that a firm may have registered, from its names, trade, town and department; and which of them exist.

Each guess is a choice of words, separator and ending. Its weight is the product of how usual each choice is,
which `domain_guesses.toml` says.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from extractors.matching.firm_names import COMMON, SMALL_WORDS, FirmName, name_parts, trade_words
from extractors.text.wordlists import data_table, split_words
from kg.core.cache import AnswerCache
from kg.core.http import HTTPS_PORT
from kg.core.settings import Settings
from kg.sources.crawl.guard import FetchError, look_up
from kg.sources.websites.firms import Firm
from ontologies.errors import ServiceError
from ontologies.places import name_key
from ontologies.text import words as words_of

Words = tuple[str, ...]
Choices = list[tuple[Words, float]]

GUESSES = 30
MAX_LABEL, MAX_NAMES = 63, 4
SHORTEST_ACRONYM = 3
DNS_BATCH = 500
ARTICLES, OF = {"le", "la", "les", "l"}, ("de", "du", "des", "d")
WEIGHTS = data_table("domain_guesses")
NAME, CORE, FRAME, PLACE, SPELLING = (WEIGHTS[table] for table in ("name", "core", "frame", "place", "spelling"))


def guess_hosts(firm: Firm, limit: int = GUESSES) -> list[str]:
    """Best first, without `www`."""
    premises = firm.premises[0] if firm.premises else None
    commune = premises and premises.commune
    town = tuple(name_key(premises.town_name).split()) if premises else ()
    department = commune.department if commune else ((premises and premises.postcode) or "")[:2]
    trades = trade_words(firm.activities[0]) if firm.activities else ()
    roams = any(code.startswith(split_words(WEIGHTS["roaming"])) for code in firm.activities[:1])
    labels: defaultdict[str, float] = defaultdict(float)
    for rank, name in enumerate(firm.names[:MAX_NAMES]):
        for part in name_parts(name):
            worth = NAME["each_later"] ** rank * (1 if part == name else NAME["part"])
            for label, weight in _labels(FirmName.of(part).plain, trades, town, department.lower(), roams):
                labels[label] += worth * weight
        for label, weight in _initials(name, department.lower()):
            labels[label] += NAME["each_later"] ** rank * weight
    endings = WEIGHTS["endings"] | WEIGHTS["regional_endings"].get(department, {})
    if (firm.legal_category or "").startswith("9"):
        endings |= WEIGHTS["associations_endings"]
    hosts = [
        (-weight * worth, f"{label}.{ending}")
        for label, weight in heapq.nlargest(2 * limit, labels.items(), key=lambda item: item[1])
        if 2 <= len(label) <= MAX_LABEL and label.isascii()
        for ending, worth in endings.items()
    ]
    return [host for _, host in sorted(hosts, key=lambda host: host[0])[:limit]]


def _labels(name: Words, trades: Words, town: Words, department: str, roams: bool) -> Iterator[tuple[str, float]]:
    if not name:
        return
    head, core, tail = _split(name)
    cores, has_town = _cores(core, town)
    if len(name) == len(core) == 2 and not SMALL_WORDS & set(core):
        # Perhaps a first name and a surname, which goes alone beside the trade.
        for rank, trade in enumerate(trades[:2]):
            for surname, usual in ((core[1], NAME["surname"]), (core[0], NAME["first_word"])):
                weight = usual * NAME["each_later_trade"] ** rank
                yield from _spellings([(surname,), (trade,)], weight)
                yield from _spellings([(trade,), (surname,)], weight)
    places: Choices = [((), 1.0)]
    if town:
        places += [
            (words, weight * PLACE["town_in_name" if has_town else "town"]) for words, weight in _short_towns(town)
        ]
    if department:
        places.append(((department,), PLACE["department_if_roaming" if roams else "department"]))
    yield from _spellings([name], NAME["as_written"])
    for (before, after), framing in _frames(head, tail, trades):
        for words, weight in cores:
            # "du" makes sense only after the trade: hotel-du-parc, but not du-parc.
            if not before and words and words[0] in OF and len(words) > 1:
                continue
            for place, placing in places:
                if not set(place) & set(words):
                    yield from _spellings([before, words, after, place], framing * weight * placing)
        if town and (before or after):
            for place, weight in _short_towns(town):
                yield from _spellings([before or after, place], PLACE["trade_and_town"] * framing * weight)


def _initials(name: str, department: str) -> Iterator[tuple[str, float]]:
    """With the legal form, and without: the S of an acronym is often "société"."""
    for spelling in (FirmName.of(name).plain, words_of(name)):
        significant = [word for word in spelling if word not in SMALL_WORDS and len(word) > 1]
        if len(significant) >= SHORTEST_ACRONYM and significant[0] not in COMMON:
            initials = "".join(word[0] for word in significant)
            yield from [(initials, NAME["initials"]), (initials + department, NAME["initials_and_department"])]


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
    head, tail = (tuple(word for word in part if word not in SMALL_WORDS) for part in (head, tail))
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
    away = _trimmed(tuple(word for word in core if word not in local))
    has_town = bool(away) and len(away) < len(_trimmed(core))
    if has_town:
        lead = core[: core.index(away[0])] if core[0] in SMALL_WORDS else ()
        choices.append((tuple(word for word in lead if word in SMALL_WORDS) + away, CORE["without_town"]))
    for words, weight in list(choices):
        bare, significant = _trimmed(words), tuple(word for word in words if word not in SMALL_WORDS)
        if bare and bare != words:
            choices.append((bare, CORE["without_article"] * weight))
            if words[0] == "de" and words[1] in ARTICLES:
                choices.append((words[1:], CORE["without_de"] * weight))
        if significant and significant != bare:
            choices.append((significant, CORE["without_small_words"] * weight))
        if len(significant) > 1:
            choices += [(word, CORE["one_word"] * weight) for word in (significant[:1], significant[-1:])]
        if len(significant) > 2:
            choices.append((significant[:2], CORE["two_words"] * weight))
        if len(words) == 2 == len(significant):
            choices.append((words[::-1], CORE["reversed"] * weight))
        if "saint" in words:
            choices.append((tuple("st" if word == "saint" else word for word in words), CORE["st"] * weight))
    return choices, has_town


def _trimmed(words: Words) -> Words:
    kept = [at for at, word in enumerate(words) if word not in SMALL_WORDS]
    return words[kept[0] : kept[-1] + 1] if kept else ()


def _short_towns(town: Words) -> Choices:
    """People drop the end of "Sarlat-la-Canéda" and the start of "La Baule"."""
    bare = _trimmed(town) or town
    length = 2 if bare[0] in ("saint", "sainte") else 1
    short = bare[:length]
    if short == town:
        return [(town, 1.0)]
    cut_at_link = len(bare) > length and bare[length] in SMALL_WORDS
    return list(zip((town, short), PLACE["whole_or_cut_at_link" if cut_at_link else "whole_or_short"], strict=True))


def _spellings(groups: list[Words], weight: float) -> Iterator[tuple[str, float]]:
    """Run together, hyphenated throughout, or hyphenated between groups only."""
    groups = [group for group in groups if any(group)]
    words = [word for group in groups for word in group]
    numbered = words[-1].isdigit() if words else False
    pieces = ["".join(group) for group in groups]
    yield "".join(pieces), weight * SPELLING["joined_if_long" if len(groups) > 2 and not numbered else "joined"]
    yield _hyphenated(words), weight * SPELLING["hyphens_if_numbered" if numbered else "hyphens"]
    yield "-".join(pieces), weight * SPELLING["between_groups_if_numbered" if numbered else "between_groups"]
    if len(groups) > 2:
        yield f"{''.join(pieces[:-1])}-{pieces[-1]}", weight * SPELLING["before_last_group"]


def _hyphenated(words: list[str]) -> str:
    return "".join(word + ("" if word in ("l", "d") else "-") for word in words).rstrip("-")


def can_resolve(settings: Settings) -> bool:
    return not settings.offline or bool(settings.resolve)


def existing(names: Iterable[str], settings: Settings, cache: AnswerCache) -> dict[str, bool | None]:
    """Whether each name, or its `www`, has an address; None where DNS failed for that name alone."""
    if settings.offline:
        return {name: _exists(name, settings) for name in names}
    answers = {name: cache.get("dns", name) for name in names}
    unknown = [name for name, answer in answers.items() if answer is None]
    with ThreadPoolExecutor(settings.dns_lookups) as threads:
        for start in range(0, len(unknown), DNS_BATCH):
            batch = unknown[start : start + DNS_BATCH]
            _check_witness(settings)
            found = dict(zip(batch, threads.map(partial(_exists, settings=settings), batch), strict=True))
            _check_witness(settings)
            cache.put("dns", {name: answer for name, answer in found.items() if answer is not None})
            answers |= found
    return answers


def _check_witness(settings: Settings) -> None:
    """Cut off from the network, some systems say of every name that it does not exist."""
    if not _exists(settings.dns_witness, settings):
        raise ServiceError(f"DNS is down: {settings.dns_witness} does not resolve.")


def _exists(name: str, settings: Settings) -> bool | None:
    for host in (name, f"www.{name}"):
        if host in settings.resolve or f"{host}:{HTTPS_PORT}" in settings.resolve:
            return True
    for host in (name, f"www.{name}"):
        try:
            return bool(look_up(host, HTTPS_PORT, settings))
        except FetchError as error:
            if error.kind != "absent":
                return None
    return False
