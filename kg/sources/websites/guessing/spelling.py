"""What every kind of guess shares: where the firm is, and the ways to spell words as a domain's label."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from extractors.matching.firm_names import SMALL_WORDS, trade_words
from extractors.text.wordlists import data_table, split_words
from kg.sources.websites.firms import Firm
from ontologies.places import name_key, places

Words = tuple[str, ...]
Choices = list[tuple[Words, float]]
Labels = Iterable[tuple[str, float]]

WEIGHTS = data_table("domain_guesses")
PLACE, SPELLING = WEIGHTS["place"], WEIGHTS["spelling"]


class Setting(NamedTuple):
    """What a domain may add to a firm's name."""

    trades: Words  # the commonest first
    town: Words
    department: str  # its number, in lower case
    department_name: Words
    region: Words
    roams: bool  # it goes to its customers

    @classmethod
    def of(cls, firm: Firm) -> "Setting":
        premises = firm.premises[0] if firm.premises else None
        commune = premises.commune if premises else None
        department = commune.department if commune else ((premises and premises.postcode) or "")[:2]
        activity = firm.activities[0] if firm.activities else ""
        return cls(
            trade_words(activity),
            place_words(premises.town_name if premises else ""),
            department.lower() if department.isascii() and department.isalnum() else "",
            place_words(places().departments.get(department, "")),
            place_words(places().regions.get(commune.region, "") if commune else ""),
            activity.startswith(split_words(WEIGHTS["roaming"])),
        )


def place_words(name: str) -> Words:
    """Without the post office's additions, as in "Paris Cedex 08"."""
    return tuple(name_key(name).partition(" cedex")[0].split())


def significant(words: Words) -> Words:
    return tuple(word for word in words if word not in SMALL_WORDS)


def trimmed(words: Words) -> Words:
    kept = [at for at, word in enumerate(words) if word not in SMALL_WORDS]
    return words[kept[0] : kept[-1] + 1] if kept else ()


def short_towns(town: Words) -> Choices:
    """People drop the end of "Sarlat-la-Canéda" and the start of "La Baule"."""
    bare = trimmed(town) or town
    length = 2 if bare[0] in ("saint", "sainte") else 1
    short = bare[:length]
    if short == town:
        return [(town, 1.0)]
    cut_at_link = len(bare) > length and bare[length] in SMALL_WORDS
    return list(zip((town, short), PLACE["whole_or_cut_at_link" if cut_at_link else "whole_or_short"], strict=True))


def spellings(groups: list[Words], weight: float) -> Iterator[tuple[str, float]]:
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
