"""What a value is printed with: the words that may name the person who holds it, and the address of its branch."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from extractors.fields.registry import KINDS
from extractors.html.blocks import CHROME, HEADINGS, Block
from extractors.html.pagetext import FieldMatch
from extractors.model import Surroundings

LINES_ABOVE = 4
_LINES_BELOW = 3
REACH = 240  # characters
_MOST = 12  # occurrences
_LINES_APART = 4  # between a value and the address that it goes with


def surroundings_of(hits: Sequence[FieldMatch]) -> tuple[Surroundings, ...]:
    """The words around each occurrence of a number or a profile. Only the registry can tell whom they name."""
    if KINDS[hits[0].kind].value_type not in ("phone", "link"):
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
    before = page.folded.written(max(page.starts[first], end - REACH), end)
    last = line
    while last < min(len(blocks) - 1, line + _LINES_BELOW) and _continues(blocks[last + 1], blocks[line]):
        last += 1
    after = page.folded.written(hit.end, min(hit.end + REACH, page.starts[last + 1] - 1))
    if blocks[line].zone in CHROME:
        return Surroundings(before, after, "banner")
    return Surroundings(before, after, "legal" if page.document.role == "legal" else "text")


def _continues(block: Block, card: Block) -> bool:
    return block.zone == card.zone and block.tag not in HEADINGS


def addresses_beside(hits: Sequence[FieldMatch], own_addresses: set[str]) -> dict[str, str]:
    """Value -> address, for the values that go with one address more than with any other."""
    if not own_addresses:
        return {}
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    own = [hit for hit in hits if hit.role == "own" and (hit.kind != "address" or hit.value in own_addresses)]
    for run in _runs(own):
        for hit, address in _pair(run):
            votes[hit.value][address] += 1
    ranked = {value: [*counts.most_common(2), ("", 0)] for value, counts in votes.items()}
    return {value: ranks[0][0] for value, ranks in ranked.items() if ranks[0][1] > ranks[1][1]}


def _runs(hits: Sequence[FieldMatch]) -> Iterator[list[FieldMatch]]:
    run: list[FieldMatch] = []
    for hit in hits:
        if run and not _adjoins(run[-1], hit):
            yield run
            run = []
        run.append(hit)
    yield run


def _adjoins(first: FieldMatch, second: FieldMatch) -> bool:
    page = first.page
    if page is not second.page or first.start < 0 or second.start < 0:
        return page is second.page and first.card == second.card
    between = page.blocks[page.line_at(first.end) : page.line_at(second.start) + 1]
    return len(between) <= _LINES_APART + 1 and not any(
        block.tag in HEADINGS or block.zone != between[0].zone for block in between[1:]
    )


def _pair(run: list[FieldMatch]) -> Iterator[tuple[FieldMatch, str]]:
    """Lists put the address first or last throughout. Several addresses in a row share what follows: it is no one's."""
    addresses = [hit.value for hit in run if hit.kind == "address"]
    if len(set(addresses)) == 1:
        yield from ((hit, addresses[0]) for hit in run if hit.kind != "address")
    elif addresses:
        current, after_address = None, False
        for hit in run if run[0].kind == "address" or run[-1].kind != "address" else reversed(run):
            if hit.kind == "address":
                current = None if after_address else hit.value
            elif current:
                yield hit, current
            after_address = hit.kind == "address"
