"""The vocabularies: NAF, CPF, ROME and the trade lexicon. What is exported here is the API; the rest is private."""

from typing import TYPE_CHECKING

from ontologies.exports import lazily

if TYPE_CHECKING:
    from ontologies.vocabulary import Concept, Vocabulary, load_vocabulary

__all__ = ["Concept", "Vocabulary", "load_vocabulary"]
__getattr__ = lazily(__name__, dict.fromkeys(__all__, "vocabulary"))
