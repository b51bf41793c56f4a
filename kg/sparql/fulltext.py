"""Ranked search inside a query: `?firm ens:search "text"`, or `(?firm ?score) ens:search ("text" 20)`.

`ens:searchEstablishments` is written alike, and binds establishments.
"""

from collections.abc import Callable, Sequence

from pyoxigraph import Literal, RdfFormat, parse

from kg.graph.iris import establishment_iri, firm_iri
from kg.sparql.jobs import QuerySyntaxError
from kg.sparql.tokens import Prologue, Token, tokenize
from ontologies.errors import Message
from ontologies.namespaces import expand

SEARCHES = {expand("ens:search"): False, expand("ens:searchEstablishments"): True}  # whether it binds establishments
DEFAULT_HITS, MAX_HITS, MAX_SEARCHES = 1_000, 10_000, 10
USAGE = Message(
    'Write `?firm ens:search "text"` or `(?firm ?score) ens:search ("text" 20)`, with a limit of 1 to %(most)s.',
    most=MAX_HITS,
)
TERMS = ("variable", "iri", "name", "string", "language", "number")

# Text, limit and whether SIRETs are wanted, to SIRENs or SIRETs with their scores, best first.
Finder = Callable[[str, int, bool], Sequence[tuple[str, float]]]


def expand_searches(query: str, base: str, find: Finder) -> str:
    """A valid query, with each search replaced by its hits as VALUES."""
    for _ in range(MAX_SEARCHES + 1):
        tokens = tokenize(query)
        prologue = Prologue(tokens, base)
        at = next((at for at in range(prologue.length, len(tokens) - 2) if _is_search(tokens, at, prologue)), None)
        if at is None:
            return query
        start, variables = _subject(tokens, at)
        end, text, limit = _arguments(tokens, at + 1)
        establishments = SEARCHES[prologue.resolve(tokens[at].text) or ""]
        iri = establishment_iri if establishments else firm_iri
        hits = [(f"<{iri(base, code)}>", f"{score:e}") for code, score in find(text, limit, establishments)]
        rows = " ".join(f"({' '.join(hit[: len(variables)])})" for hit in hits)
        values = f"{'. ' * (tokens[start].key == ';')}VALUES ({' '.join(variables)}) {{ {rows} }}"
        while tokens[end + 1].key == ";":
            end += 1
        goes_on = tokens[end].key == ";" and (tokens[end + 1].kind in TERMS or tokens[end + 1].key in ("A", "^", "("))
        query = f"{query[: tokens[start].start]} {values} {variables[0] * goes_on} {query[tokens[end].end :]}"
    raise QuerySyntaxError(Message("A query may hold %(most)s searches at most.", most=MAX_SEARCHES))


def _is_search(tokens: list[Token], at: int, prologue: Prologue) -> bool:
    """As a predicate, not as the subject or object of a question about the ontology."""
    if tokens[at].kind not in ("iri", "name") or prologue.resolve(tokens[at].text) not in SEARCHES:
        return False
    before, after = tokens[at - 1], tokens[at + 1]
    return (before.kind in TERMS or before.key in (";", ")")) and (after.kind in TERMS or after.key == "(")


def _subject(tokens: list[Token], at: int) -> tuple[int, list[str]]:
    match tokens[max(0, at - 4) : at]:
        case [*_, Token("variable", firm)]:
            return at - 1, [firm]
        case [*_, Token(key="("), Token("variable", firm), Token(key=")")]:
            return at - 3, [firm]
        case [Token(key="("), Token("variable", firm), Token("variable", score), Token(key=")")] if firm != score:
            return at - 4, [firm, score]
        case [*_, Token(key=";")]:
            first = at - 1
            while tokens[first - 1].key not in (".", "{", "}", "[", ")"):
                first -= 1
            if tokens[first].kind == "variable" and tokens[first + 1].key != ";" and tokens[first - 1].key != "[":
                return at - 1, [tokens[first].text]
    raise QuerySyntaxError(USAGE)


def _arguments(tokens: list[Token], at: int) -> tuple[int, str, int]:
    match tokens[at : at + 4]:
        case [Token("string", text), Token("language"), *_]:
            end, limit = at + 1, DEFAULT_HITS
        case [Token("string", text), *_]:
            end, limit = at, DEFAULT_HITS
        case [Token(key="("), Token("string", text), Token(key=")"), *_]:
            end, limit = at + 2, DEFAULT_HITS
        case [Token(key="("), Token("string", text), Token("number", most), Token(key=")")] if most.isdecimal():
            end, limit = at + 3, int(most[:9])
        case _:
            raise QuerySyntaxError(USAGE)
    if not 1 <= limit <= MAX_HITS or tokens[end + 1].key in (",", "^^"):
        raise QuerySyntaxError(USAGE)
    literal = next(parse(f"<a:a> <a:a> {text} .", RdfFormat.TURTLE)).object
    assert isinstance(literal, Literal)
    return end, literal.value, limit
