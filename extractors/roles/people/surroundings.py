"""The words around each occurrence of a number or a profile. Only the registry can tell whom they name."""

from collections.abc import Sequence

from extractors.html.blocks import HEADINGS, Block
from extractors.html.pagetext import FieldMatch
from extractors.html.zones import CHROME
from extractors.model import Surroundings

LINES_ABOVE = 4
_LINES_BELOW = 3
REACH = 240  # characters
_MOST = 12


def surroundings_of(hits: Sequence[FieldMatch]) -> tuple[Surroundings, ...]:
    if hits[0].kind not in ("phone", "fax", "profile"):
        return ()
    return tuple(dict.fromkeys(map(_around, hits[:_MOST])))


def _around(hit: FieldMatch) -> Surroundings:
    if hit.start < 0:
        return Surroundings(f"{hit.holder} : ", "") if hit.holder else Surroundings("", "", "banner")
    page, line = hit.page, hit.page.line_at(hit.start)
    blocks, first = page.blocks, line
    # A card starts at its heading, or at the one above where the name and the job are both headings.
    while first > max(0, line - LINES_ABOVE) and blocks[first - 1].zone == blocks[line].zone:
        if blocks[first].tag in HEADINGS and blocks[first - 1].tag not in HEADINGS:
            break
        first -= 1
    end = hit.end if hit.source == "link" else hit.start  # a link's text may be the name
    before = page.text[max(page.starts[first], end - REACH) : end]
    last = line
    while last < min(len(blocks) - 1, line + _LINES_BELOW) and _continues(blocks[last + 1], blocks[line]):
        last += 1
    after = page.text[hit.end : min(hit.end + REACH, page.starts[last + 1] - 1)]
    if blocks[line].zone in CHROME:
        return Surroundings(before, after, "banner")
    return Surroundings(before, after, "legal" if page.document.role == "legal" else "text")


def _continues(block: Block, card: Block) -> bool:
    return block.zone == card.zone and block.tag not in HEADINGS
