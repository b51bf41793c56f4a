"""The size and nesting past which a page is skipped, checked before the HTML parser can take quadratic time."""

import re
from collections import Counter

from extractors.text.wordlists import word_group
from ontologies.errors import InputError, Message

MAX_BYTES = 5_000_000
MAX_DEPTH = 500
MAX_ATTRIBUTES = 1_000
MAX_LEADS = 5_000  # postcodes, street words or "@" signs examined on one page
_SMALL_PAGE = 40_000  # characters
_FEW_TAGS = 4_000  # too few to slow the parser however they nest; the tree's depth is checked afterwards

_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style|textarea)\b.*?(?:</\1|\Z)|(/?)([a-z][^\s/<>]*+)([^<>]*+))", re.I | re.S
)
_LONG_TAG = re.compile(r"<[a-zA-Z][^<>]{2000,}+")
_QUOTED = re.compile(r"\"[^\"]*+\"|'[^']*+'")
_VOID = word_group("html", "void")
_SELF_CLOSING = word_group("html", "self_closing")
_END_OPTIONAL = word_group("html", "end_optional")
_FORMATTING = word_group("html", "formatting")
_BLOCKS = _END_OPTIONAL | word_group("html", "other_blocks")


class UnreadablePageError(InputError):
    """A page that is skipped; the message says why."""


def too_deep() -> UnreadablePageError:
    return UnreadablePageError(Message("elements are nested more than %(most)s deep", most=MAX_DEPTH))


def check_size(body: bytes) -> None:
    if len(body) > MAX_BYTES:
        raise UnreadablePageError(
            Message("%(size)s bytes is over the limit of %(most)s", size=len(body), most=MAX_BYTES)
        )


def check_markup(html: str) -> None:
    """Raises `UnreadablePageError` for too many attributes on an element, or too deep a nesting."""
    if len(html) < 3 * _FEW_TAGS:
        return
    for tag in _LONG_TAG.findall(html) if len(html) > _SMALL_PAGE else ():
        if len(_QUOTED.sub(" ", tag).split()) > MAX_ATTRIBUTES and tag.count('"') % 2 == 0:
            raise UnreadablePageError(Message("an element has more than %(most)s attributes", most=MAX_ATTRIBUTES))
    if html.count("<") > _FEW_TAGS:
        _check_nesting(html)


class _OpenElements:
    """An estimate of the parser's stack: open blocks, each with the inline elements open inside it."""

    def __init__(self) -> None:
        self.blocks: list[tuple[str, list[tuple[str, str]]]] = [("", [])]
        self.names: Counter[str] = Counter()
        self.reopened: set[tuple[str, str]] = set()  # unclosed formatting, which the parser copies into later blocks
        self.depth = 0

    def open(self, name: str, attributes: str) -> None:
        if name in _END_OPTIONAL:
            self.close(name)
        if name in _BLOCKS:
            self.blocks.append((name, []))
            self.names[name] += 1
        else:
            if name == "a":
                self.close(name)
            self.blocks[-1][1].append((name, attributes))
        self.depth += 1

    def close(self, name: str) -> None:
        if name in _END_OPTIONAL:
            while self.blocks[-1][0] in _END_OPTIONAL:
                self._pop()
        elif name not in _BLOCKS:
            inline = self.blocks[-1][1]
            for index in range(len(inline) - 1, -1, -1):
                if inline[index][0] == name:
                    self.depth -= len(inline) - index
                    del inline[index:]
                    break
        elif self.names[name]:
            while self._pop() != name:
                pass

    def _pop(self) -> str:
        name, inline = self.blocks.pop()
        self.names[name] -= 1
        self.depth -= 1 + len(inline)
        if inline and name not in ("td", "th"):
            self.reopened.update(element for element in inline if element[0] in _FORMATTING)
        return name


def _check_nesting(html: str) -> None:
    elements = _OpenElements()
    for _, closing, name, attributes in _TAG.findall(html):
        name = name.lower()
        if not name or name in _VOID or (name in _SELF_CLOSING and attributes.endswith("/")):
            continue
        if closing:
            elements.close(name)
        else:
            elements.open(name, attributes)
            if elements.depth + len(elements.reopened) > MAX_DEPTH:
                raise too_deep()
