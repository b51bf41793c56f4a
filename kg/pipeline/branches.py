"""Tells which of a firm's establishments an address on its site is."""

from collections.abc import Sequence
from typing import Any

from extractors.matching.communes import Locality, same_town
from extractors.matching.streets import SAME_STREET, house_number, street_likeness
from extractors.model import Address


def matching_branch(address: Address, branches: Sequence[dict[str, Any]]) -> dict[str, Any] | None:
    """The establishment at that address, if any. An address with no town is compared on its street alone."""
    scored = [(_agreement(address, branch), bool(branch["head_office"]), -rank) for rank, branch in enumerate(branches)]
    score, _, rank = max(scored, default=(0.0, False, 0))
    return branches[-rank] if score else None


def _agreement(address: Address, branch: dict[str, Any]) -> float:
    town = Locality(address.commune, address.postcode, address.city)
    if any(town) and not same_town(town, Locality(branch["commune"], branch["postcode"], branch["town"])):
        return 0
    numbers = house_number(address.number), house_number(branch["number"])
    if all(numbers) and numbers[0] != numbers[1]:
        return 0
    likeness = max(street_likeness(address.street, branch[line]) for line in ("street", "supplement"))
    return likeness + (numbers[0] == numbers[1]) if likeness >= SAME_STREET else 0
