"""Which address a phone number or mailbox is printed with, so that a firm's branches keep their own."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from extractors.html.blocks import HEADINGS
from extractors.html.pagetext import FieldMatch

_LINES_APART = 4


def addresses_beside(hits: Sequence[FieldMatch], own_addresses: set[str]) -> dict[str, str]:
    """Value -> address, for the values that go with one address more than with any other."""
    if not own_addresses:
        return {}
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for run in _runs(
        [hit for hit in hits if hit.role == "own" and (hit.kind != "address" or hit.value in own_addresses)]
    ):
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
