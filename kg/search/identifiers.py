"""Texts that point at their owner: a SIREN, a SIRET, a phone number, a mailbox or a web address."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from extractors.fields.phones import e164, written_numbers
from extractors.text.wordlists import word_group
from kg.core.urls import bare_host, site_key, typed_url
from ontologies.text import flatten, fold

SIREN_DIGITS, SIRET_DIGITS = 9, 14
_IDENTIFIER = re.compile(r"(?:siren|siret|rcs|fr[0-9]{2})?\W*([0-9]{9}|[0-9]{14})")
_LABEL = re.compile(
    rf"^(?:(?:{'|'.join(sorted(word_group('search', 'contact_labels')))})(?:[\s.°]*:|[\s.°]+|(?=[0-9+]))\s*)+"
)
_NUMBER = re.compile(r"[0-9 +()./-]{9,}")
_FRENCH_NUMBER = re.compile(r"(?:33)?0?([1-9][0-9]{8})")  # a spreadsheet drops the "+" and the leading zero
_LONG_NUMBER = re.compile(
    r"(?<![0-9+])(?:[0-9]{14}|[0-9]{9}|[0-9]{3} [0-9]{3} [0-9]{3}(?: [0-9]{3} ?[0-9]{2})?)(?![0-9])"
)
_MAILBOX = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
_WEB_ADDRESS = re.compile(r"(?:https?:?/+)?[\w-]{2,}(?:\.[\w-]+)*\.[^\W\d_][\w-]+\.?(?::[0-9]+)?(?:[/?#]\S*)?")


@dataclass(frozen=True)
class Identifier:
    """`keys` are what the index may hold for it. The first that it does hold is meant."""

    written: str
    keys: tuple[str, ...]
    may_be_a_name: bool = False  # "Booking.com"


def identifier_in(text: str) -> str | None:
    """The SIREN or SIRET that the whole text is, as people write them; a VAT number gives its SIREN."""
    found = _IDENTIFIER.fullmatch(re.sub(r"[\s.-]", "", text.lower()))
    return found[1] if found else None


def find_identifier(text: str) -> Identifier | None:
    """What the text is, or holds among other words."""
    text = text.lower()
    if mailbox := _MAILBOX.search(text):
        return Identifier(mailbox[0], (mailbox[0],))
    bare = _LABEL.sub("", fold(text))
    if numbers := tuple(dict.fromkeys(filter(None, _numbers(bare)))):
        return Identifier(numbers[0], numbers)
    address = text.rpartition(" ")[2] if " " not in bare else ""
    if _WEB_ADDRESS.fullmatch(address) and (url := typed_url(address)):
        keys = (site_key(url.partition("?")[0]), bare_host(url))
        return Identifier(address, keys, may_be_a_name=not address.startswith(("http", "www.")))
    return None


def contact_keys(kind: str, value: str) -> list[str]:
    """What a public phone, fax, mailbox or website is found by."""
    return [site_key(value), bare_host(value)] if kind == "website" else [value.lower()]


def _numbers(text: str) -> Iterator[str | None]:
    """Nine digits are a SIREN before they are a phone number without its zero."""
    yield identifier_in(text)
    if _NUMBER.fullmatch(text):
        digits = re.sub("[^0-9]", "", text)
        yield e164(text)
        if french := _FRENCH_NUMBER.fullmatch(digits):
            yield e164(f"0{french[1]}")
        if text.startswith(("0", "+")):
            yield digits if len(digits) > len("01 02 03") else None  # a mistyped number is still no department
    elif any(map(str.isdigit, text)):
        yield from (number for number, _, _ in written_numbers(flatten(text)))
        yield from (number.replace(" ", "") for number in _LONG_NUMBER.findall(text))
