"""Telephone and fax numbers, in E.164."""

import re
from collections.abc import Iterator
from functools import lru_cache

import phonenumbers

from extractors.pagetext import Hit, HitKind, PageText

_NUMBER = re.compile(
    r"[0+](?<![\w+/=,][0+])(?<!\d[.-][0+])(?:"
    r"(?<=0)[1-9](?:\)?(?: ?[./-] ?| )?\d){8}"
    r"|(?:(?<=\+) ?|(?<=0)0 ?)(?:33|262|59[046])\)?[ .-]{0,2}(?:\( ?0 ?\)|0)?[ .-]?\(?[1-9](?:\)?[ .-]?\d){8}"
    r"|(?<=\+) ?(?!33)[1-9]\d{0,2}\)?[ .-]?(?:\(\d{1,3}\))?(?:[ .-]?\d){6,11}"
    r")(?![\d@]|[.,]\d(?!\d[ .]))"
)
_WITHOUT_PLUS = re.compile(r"33 ?\(0\) ?[1-9](?:[ .-]?\d){8}(?!\d)")
_OVERSEAS = {
    **dict.fromkeys(("262", "263", "692", "693"), "RE"),
    **dict.fromkeys(("269", "639"), "YT"),
    **dict.fromkeys(("590", "690", "691"), "GP"),
    **dict.fromkeys(("594", "694"), "GF"),
    **dict.fromkeys(("596", "696", "697"), "MQ"),
    "508": "PM",
}
_PLACEHOLDER = re.compile(
    r"(?:(\d)\1{7}|(?:1234567|2345678|234567)\d\d?|0?1020304|02030405|11223344|12121212|98765432)$"
)
_DATE = re.compile(r"\d\d([./-])\d\d\1(?:19|20)\d\d\b(?![./-])")
_OTHER_NUMBER = re.compile(
    r"(?:\b(?:siret|siren|rcs|tva|iban|rpps|adeli|finess|orias|isbn|ean|ref|reference|police|contrat|agrement|licence"
    r"|cnil|declaration|commande)\b[^a-z\n]{0,5}(?:n[°o] ?:? ?)?|\bfr\d\d(?: \w{4}){0,5} )\Z"
)
_FAX = r"(?:(?:tele)?fax|telecopi(?:e|eur)|telec\b|\bf(?= ?[.:]))"
_PHONE = r"(?:\btel(?:ephone)?\b|\bphone|\bt(?= ?[.:/])|\bfixe|\bbureau)"
_LABEL = re.compile(
    rf"(?:(?P<both>{_PHONE}\.? ?(?:[/&+,-]|et|ou)? ?{_FAX}|{_FAX}\.? ?(?:[/&+-]|et) ?{_PHONE})|{_FAX})"
    r"(?: (?:au|n°|numero|number|atelier|bureau|siege|commandes?))?[^a-z0-9)]{0,8}\Z"
)
_LABEL_AFTER = re.compile(rf" ?\((?:(?P<both>{_PHONE}\.? ?(?:[/&+-]|et) ?{_FAX})|{_FAX})\)")
_SCHEMES = ("tel:", "callto:", "fax:", "sms:")


@lru_cache(maxsize=4096)
def e164(written: str) -> str | None:
    """Overseas numbers are dialled like any French one, but have country codes of their own."""
    digits = re.sub(r"\(0\)|[^\d+]", "", written.replace(" ", ""))
    national = re.sub(r"^(?:(?:\+|00)?330?(?=\d{9}$)|0(?=[1-9]\d{8}$))", "", digits)
    if national == digits and not digits.startswith(("+", "00")):
        return None
    region = "FR" if national == digits else _OVERSEAS.get(national[:3], "FR")
    try:
        number = phonenumbers.parse(digits if national == digits else f"0{national}", region)
    except phonenumbers.NumberParseException:
        return None
    # French ranges open faster than the library learns them, so their length is enough.
    if national == digits and not phonenumbers.is_valid_number(number):
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def phone_fault(number: str) -> str:
    return "a placeholder" if _PLACEHOLDER.search(number[-8:]) else ""


def find_phones(page: PageText) -> Iterator[Hit]:
    flat, shown = page.flat, set()
    for match in (*_NUMBER.finditer(flat), *(_WITHOUT_PLUS.finditer(flat) if "(0)" in flat else ())):
        start, end = match.span()
        if _DATE.match(match[0]) or _OTHER_NUMBER.search(flat, max(0, start - 36), start):
            continue
        if number := e164(match[0]):
            shown.add(number)
            for kind in _kinds(flat, start, end):
                yield Hit(kind, number, page, start, end, fault=phone_fault(number))
    for link in page.document.links:
        if link.href[:7].lower().startswith(_SCHEMES) and (span := page.locate(link)):
            number = e164(re.split("[?;,]", link.href.replace("%20", "").replace("%2B", "+"))[0][:40])
            if number and number not in shown:
                is_fax = "fax" in f"{link.href[:3]} {link.text}".lower()
                quote = f"{link.text} ({link.href})".strip()
                yield Hit("fax" if is_fax else "phone", number, page, *span, "link", quote, fault=phone_fault(number))


def _kinds(flat: str, start: int, end: int) -> tuple[HitKind, ...]:
    label = _LABEL_AFTER.match(flat, end) or _LABEL.search(flat, max(0, start - 40), start)
    if label is None:
        return ("phone",)
    return ("phone", "fax") if label["both"] else ("fax",)
