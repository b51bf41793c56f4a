"""Tells which of a firm's establishments an address on its site is."""

from collections.abc import Sequence
from typing import Any

from rapidfuzz import fuzz

from extractors.model import Address
from extractors.text.numerals import in_digits
from kg.sources.websites.proof.place import SAME_STREET, city_of, house_number, street_key
from ontologies.places import name_key


def matching_branch(address: Address, branches: Sequence[dict[str, Any]]) -> dict[str, Any] | None:
    """An address with no town is compared on its street alone."""
    scored = [(_agreement(address, branch), bool(branch["head_office"]), -rank) for rank, branch in enumerate(branches)]
    score, _, rank = max(scored, default=(0.0, False, 0))
    return branches[-rank] if score >= SAME_STREET else None


def _agreement(address: Address, branch: dict[str, Any]) -> float:
    placed = address.commune or address.postcode or address.city
    if not address.street or (placed and not _same_town(address, branch)):
        return 0
    numbers = house_number(address.number), house_number(branch["number"])
    if all(numbers) and numbers[0] != numbers[1]:
        return 0
    streets = [_street(name) for name in (branch["street"], branch["supplement"]) if name]
    likeness = max((fuzz.token_sort_ratio(_street(address.street), street) for street in streets), default=0)
    return likeness + (numbers[0] == numbers[1])


def _street(name: str) -> str:
    return " ".join(in_digits(street_key(name).split()))


def _same_town(address: Address, branch: dict[str, Any]) -> bool:
    if address.commune and branch["commune"]:
        return city_of(address.commune) == city_of(branch["commune"])
    same_name = bool(address.city and branch["town"] and name_key(address.city) == name_key(branch["town"]))
    return same_name or bool(address.postcode and address.postcode == branch["postcode"])
