"""Telephone and fax numbers, in E.164."""

import re
from collections.abc import Iterator
from functools import lru_cache

import phonenumbers

from extractors.fields import FieldKind
from extractors.fields.structured import ItemProperty, texts
from extractors.html.pagetext import FieldMatch, PageText, find_numbers

_NUMBER = re.compile(
    r"[0+](?<![\d+=][0+])(?:(?<![a-z_/][0+])|(?<=(?:tel|fax|one)[0+])|(?<=\d/0))(?:"
    r"(?<=0)(?:\)|(?= 8)\s)?[1-9](?:\)?(?: ?[./-] ?|[ |])?\d){8}"
    r"|(?:(?<=\+) ?|(?<=0)0 ?)(?:33|262|59[046])\)?[ .-]{0,2}(?:\( ?0 ?\)|0)?[ .-]?\(?[1-9](?:\)?[ .-]?\d){8}"
    r"|(?<=\+) ?(?!33)[1-9]\d{0,2}\)?[ .-]?(?:\(\d{1,3}\))?(?:[ .-]?\d){6,11}"
    r")(?![\d@]|[.,]\d(?!\d[ .]))"
)
_OVERSEAS = {
    **dict.fromkeys(("262", "263", "692", "693"), "RE"),
    **dict.fromkeys(("269", "639"), "YT"),
    **dict.fromkeys(("590", "690", "691"), "GP"),
    **dict.fromkeys(("594", "694"), "GF"),
    **dict.fromkeys(("596", "696", "697"), "MQ"),
    "508": "PM",
}
_NOT_DIALLED = re.compile(r"(?<=\d)\)?\(0\)|[^\d+]")
_FRENCH_PREFIX = re.compile(r"^(?:\+|00)?330?(?=\d{9}$)")
_NATIONAL = re.compile("0[0-9]{9}")
_FICTION = "63998"  # kept for films, within Mayotte's mobile prefix
_PLACEHOLDER = re.compile(
    r"(?:(\d)\1{7}|(?:1234567|2345678|234567)\d\d?|0?1020304|02030405|11223344|12121212|98765432)$"
)
_DATE = re.compile(r"\d\d([./-])\d\d\1(?:19|20)\d\d\b(?![./-])")
_OTHER_NUMBER = re.compile(
    r"\b(?=[acdefilnoprst])(?:\b(?:siret|siren|rcs|tva|iban|rpps|adeli|finess|orias|isbn|ean|ref|reference|police"
    r"|(?<!sous )contrat|agrement|licence"
    r"|cnil|declaration)\b(?:(?: (?!tel|urg|app|ass)[a-z]+){1,2}(?= n°))?[ .:]{0,3}(?:n[°o] ?:? ?)?(?:[a-z] )?"
    r"|\bfr\d\d(?: \w{4}){0,5} )\Z"
)
_CODE_GROUPS = re.compile(r"\d\d \d{3} \d{4} \d")  # a driving school's licence
_PAIR = re.compile(r"[ \n](\d\d)[ \n]")
_FAX = r"(?:(?:tele)?fax(?:e[rz])?|telecopi(?:e|eur)|telec\b|\bf(?= ?[.:+]| 0|\b ?\Z))"
_PHONE = r"(?:\btel(?:ephone)?\b|\bphone|\bt(?= ?[.:/])|\bfixe|\bbureau)"
_LABEL = re.compile(
    rf"(?:(?P<both>{_PHONE}\.? ?(?:[/&+,-]|et|ou)? ?{_FAX}|{_FAX}\.? ?(?:[/&+-]|et) ?{_PHONE})|{_FAX})"
    r"(?: \([a-z' -]{1,30}\)|(?: (?!tel|port|mob|ou |et )[a-z'°]{1,14}){1,3}(?= ?:)| (?:au|n°|numero|number|atelier"
    r"|bureau|siege"
    r"|commandes?))?[^a-z0-9)]{0,8}(?:\+?33\)? ?\(?)?\Z"
)
_FAX_SIGN = re.compile(r"f(?:ax|\b)|telec")  # a quick first test
_LABEL_AFTER = re.compile(rf" ?\((?:(?P<both>{_PHONE}\.? ?(?:[/&+-]|et) ?{_FAX})|{_FAX})\)")
_TWO_LABELS = re.compile(rf"{_PHONE}[ .:]*\n{_FAX}[ .:]*\n")
_NUMBER_CELL = re.compile(r"[\d .+()-]{10,22}")
_TABLE_CELLS = 200
_FAX_ICON = re.compile("[📠🖷🖨℻]")
_PARAMETER = re.compile("[?;,]")
_SCHEMES = ("tel:", "callto:", "fax:", "sms:")
_STRIPPED = re.compile(r"^(?:33)?([1-9]\d{8})$")  # a spreadsheet drops what leads 0536490101 and +33536490101
_SUBSCRIBER_DIGITS = 8  # after the zone
_PAIRS = 5
_LONGEST_LINK = 40
_LABEL_REACH, _OTHER_LABEL_REACH, _ICON_REACH = 50, 36, 4  # characters before a number


def e164(written: str) -> str | None:
    """The number as "+33536490101"; None if it cannot be dialled."""
    return _dialled(_FRENCH_PREFIX.sub("0", _NOT_DIALLED.sub("", written.replace(" ", ""))))


@lru_cache(maxsize=4096)
def _dialled(digits: str) -> str | None:
    """Overseas numbers are dialled like any French one, but have country codes of their own."""
    foreign = digits.startswith(("+", "00"))
    if not (foreign or _NATIONAL.fullmatch(digits)):
        return None
    region = "FR" if foreign or digits.startswith(_FICTION, 1) else _OVERSEAS.get(digits[1:4], "FR")
    try:
        number = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return None
    # French ranges open faster than the library learns them, so their length is enough.
    if foreign and not phonenumbers.is_valid_number(number):
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def is_mobile(number: str) -> bool:
    return number.startswith(("+336", "+337"))


def _fault(number: str) -> str:
    return "a placeholder" if _PLACEHOLDER.search(number[-_SUBSCRIBER_DIGITS:]) else ""


def written_numbers(flat: str) -> Iterator[tuple[str, int, int]]:
    """Each phone number of a flattened text, with where it starts and ends."""
    for match in find_numbers(_NUMBER, flat, _SUBSCRIBER_DIGITS):
        if (number := e164(match[0])) and not _is_another_number(flat, *match.span()):
            yield number, *match.span()


def find_phones(page: PageText) -> Iterator[FieldMatch]:
    shown = set()
    for number, start, end in written_numbers(page.flat):
        shown.add(number)
        for kind in _kinds(page, start, end):
            yield FieldMatch(kind, number, page, start, end, fault=page.example(start) or _fault(number))
    for link in page.links:
        if link.href[:_LONGEST_LINK].lower().startswith(_SCHEMES) and (span := page.locate(link)):
            number = e164(_PARAMETER.split(link.href.replace("%20", "").replace("%2B", "+"))[0][:_LONGEST_LINK]) or ""
            if number and number not in shown:
                kind = "fax" if "fax" in f"{link.href.partition(':')[0]} {link.text}".lower() else "phone"
                quote = f"{link.text} ({link.href})".strip()
                yield FieldMatch(kind, number, page, *span, "link", quote, fault=_fault(number))


def _is_another_number(flat: str, start: int, end: int) -> bool:
    if _DATE.match(flat, start) or _OTHER_NUMBER.search(flat, max(0, start - _OTHER_LABEL_REACH), start):
        return True
    if _CODE_GROUPS.fullmatch(flat, start, end):
        return True
    if " - " in flat[start:end] and flat.count(" ", start, end) > 2 * flat.count(" - ", start, end) + 1:
        return True  # the end of one number and the start of the next
    # Days of the month or department codes: rising pairs that go on beyond five.
    pairs = flat[start:end].split()
    if len(pairs) != _PAIRS or pairs != sorted(set(pairs)):
        return False
    before, after = _PAIR.match(flat, max(0, start - len(" 00 "))), _PAIR.match(flat, end)
    return bool((before and before[1] < pairs[0]) or (after and after[1] > pairs[-1]))


def _kinds(page: PageText, start: int, end: int) -> tuple[str, ...]:
    floor = max(0, start - _LABEL_REACH)
    label = _LABEL_AFTER.match(page.flat, end)
    if label is None and _FAX_SIGN.search(page.flat, floor, start):
        label = _LABEL.search(page.flat, floor, start)
    if page.block_at(start).tag in ("td", "th") and (column := _column_label(page, start)):
        return ("fax",) if _LABEL.match(column) else ("phone",)
    if label is None:
        return ("fax",) if _FAX_ICON.search(page.text, max(0, start - _ICON_REACH), start) else ("phone",)
    return ("phone", "fax") if label["both"] else ("fax",)


def _column_label(page: PageText, start: int) -> str | None:
    """Under the labels "Tél." and "Fax", the second of two numbers in a row is the fax."""
    line = page.line_at(start)
    if line >= 2 and _TWO_LABELS.match(page.flat, page.starts[line - 2]):
        return page.flat_line(line - 2)
    if line < 2 or not _NUMBER_CELL.fullmatch(page.flat_line(line - 1)):
        return None
    for above in range(line - 2, max(-1, line - _TABLE_CELLS), -1):
        if page.blocks[above].tag not in ("td", "th"):
            break
        if _TWO_LABELS.match(page.flat, page.starts[above]):
            return page.flat_line(above + 1)
    return None


def _read_property(found: ItemProperty) -> Iterator[FieldMatch]:
    for written in texts(found.content):
        if number := e164(written):
            yield found.match(number, written, fault=_fault(number))


def _typed_number(typed: str) -> str | None:
    return e164(_STRIPPED.sub(r"0\1", typed))


PHONE = FieldKind(
    "phone",
    "schema:telephone",
    "Phone",
    "Téléphone",
    value_type="phone",
    aliases=("tel",),
    normalise=_typed_number,
    plural="phones",
    find=find_phones,  # and faxes, since only a number's label tells them apart
    properties={"telephone": _read_property},
)
FAX = FieldKind(
    "fax",
    "schema:faxNumber",
    "Fax",
    "Fax",
    value_type="phone",
    normalise=_typed_number,
    plural="faxes",
    properties={"faxNumber": _read_property},
)
