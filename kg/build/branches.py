"""Tells which of a firm's establishments an address on its site is."""

import re
from collections.abc import Sequence
from typing import Any

from rapidfuzz import fuzz

from extractors.findings import Address
from ontologies.places import name_key, places

SAME_STREET = 85  # of 100
_FILLER = frozenset(
    [
        "rue",
        "r",
        "avenue",
        "av",
        "ave",
        "boulevard",
        "bd",
        "bld",
        "route",
        "rte",
        "chemin",
        "ch",
        "che",
        "chem",
        "place",
        "pl",
        "allee",
        "allees",
        "all",
        "impasse",
        "imp",
        "quai",
        "cours",
        "crs",
        "lieu",
        "dit",
        "lieudit",
        "ld",
        "za",
        "zi",
        "zac",
        "zone",
        "square",
        "sq",
        "a",
        "au",
        "aux",
        "d",
        "de",
        "des",
        "du",
        "en",
        "et",
        "l",
        "la",
        "le",
        "les",
    ]
)


def matching_branch(address: Address, branches: Sequence[dict[str, Any]]) -> dict[str, Any] | None:
    """An address with no town is compared on its street alone."""
    scored = [(_agreement(address, branch), bool(branch["head_office"]), -rank) for rank, branch in enumerate(branches)]
    score, _, rank = max(scored, default=(0.0, False, 0))
    return branches[-rank] if score >= SAME_STREET else None


def _agreement(address: Address, branch: dict[str, Any]) -> float:
    placed = address.commune or address.postcode or address.city
    if not address.street or (placed and not _same_town(address, branch)):
        return 0
    numbers = _number(address.number), _number(branch["number"])
    if all(numbers) and numbers[0] != numbers[1]:
        return 0
    streets = [_street(name) for name in (branch["street"], branch["supplement"]) if name]
    likeness = max((fuzz.token_sort_ratio(_street(address.street), street) for street in streets), default=0)
    return likeness + (numbers[0] == numbers[1])


def _same_town(address: Address, branch: dict[str, Any]) -> bool:
    if address.commune and branch["commune"]:
        return _city(address.commune) == _city(branch["commune"])
    same_name = bool(address.city and branch["town"] and name_key(address.city) == name_key(branch["town"]))
    return same_name or bool(address.postcode and address.postcode == branch["postcode"])


def _city(code: str) -> str:
    commune = places().commune(code)
    return (commune.parent or commune.code) if commune else code


def _number(written: str | None) -> str:
    found = re.search(r"[1-9]\d*", written or "")
    return found[0] if found else ""


def _street(name: str) -> str:
    key = name_key(name)
    return " ".join(word for word in key.split() if word not in _FILLER) or key
