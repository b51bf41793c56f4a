"""Trades and shops as people name them: the reader of `lexicon/trades-*.ttl`, as the user's own edits leave them."""

from collections.abc import Iterator
from typing import NamedTuple

from ontologies.namespaces import ENS
from ontologies.rdf.statements import LABEL, Node, index, iris, texts
from ontologies.vocabulary import Vocabulary


class Trade(NamedTuple):
    """Its names serve searches and lists. Sites are read without them."""

    iri: str
    french: list[str]
    english: list[str]
    sign_words: list[str]
    covers: list[str]  # a firm with one of these concepts is of the trade, even if it only declares it
    filed_under: list[str]  # subclasses that it shares with other trades


def trades_of(vocabulary: Vocabulary) -> Iterator[Trade]:
    """Those with a concept that this vocabulary holds. A name with no language is French."""

    def known(values: list[Node]) -> list[str]:
        return [iri for iri in iris(values) if iri in vocabulary.concepts]

    for iri, about in index(vocabulary.relations).items():
        covers, filed_under = known(about.get(ENS + "covers", [])), known(about.get(ENS + "filedUnder", []))
        if covers or filed_under:
            names = texts([*about.get(LABEL, ()), *about.get(ENS + "tradeName", ())])
            french = [name.value for name in names if name.lang[:2] in ("fr", "")]
            english = [name.value for name in names if name.lang[:2] == "en"]
            sign_words = [text.value for text in texts(about.get(ENS + "signWords", ()))]
            yield Trade(iri, french, english, sign_words, covers, filed_under)
