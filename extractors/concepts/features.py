"""The features of each subclass that competes on a site: its phrases, business type and co-occurrence."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from extractors.concepts.aggregation import MAJOR_SHARE, Support
from extractors.concepts.matching.candidates import BUSINESS_TYPE_WORDS, DIVISION, GROUP, NACE_CLASS, ConceptCandidate
from extractors.concepts.matching.occurrences import Occurrence
from extractors.concepts.matching.tfidf import SiteSimilarity
from extractors.concepts.model import MainFeatures, RankerFeatures, SecondaryFeatures
from extractors.html.document import Document
from extractors.text.morphology import ACTIONS
from extractors.text.phrase_matcher import matching_key
from ontologies.relations import Relations
from ontologies.vocabulary import Vocabulary

TITLE_WEIGHT, HEADING_WEIGHT = 4.0, 2.0  # of the home page's title; of one of its headings or menu entries
SHORT_SITE = 10.0  # added to a site's length, as the cosine of a few words says little
COSINE_SCALE = 10
THIN_NAMED, THIN_AMBIGUOUS = 0.25, 1.9
OUTRIGHT_QUALITY, OUTRIGHT_WEIGHT = 0.8, 0.4
LOOSELY_RELATED = 0.7  # the co-occurrence of trades of one family, or of one heterogeneous division
# Fitters and shops say "fabricant" too, but seldom open with it: its bonus, and the weight that earns all of it.
MAKER_BONUS, FULL_BONUS_WEIGHT = 5.0, 12
FEW_WORDS = 4  # added to the strongest business type, so that a few words decide nothing

(_MAKER,) = matching_key("fabricant")
_OFFER_LINKS = ("mainProduct", "typicalProduct", "mainJob", "typicalJob")
_APE = re.compile(r"\b(?:APE|NAF)\b[^\d]{0,20}(\d\d)[. ]?(\d\d) ?([A-Z])\b")


class FeatureExtractor:
    """Describes the subclasses of one site. `word_weights` gives the weight of each of its counted words."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        relations: Relations,
        similarity: SiteSimilarity,
        word_weights: Mapping[str, float],
    ) -> None:
        self._concepts, self._relations, self.similarity = vocabulary.concepts, relations, similarity
        self._business_types = _business_types(word_weights)

    def ranker(self, support: Support) -> RankerFeatures:
        """What ranks the subclass against the others."""
        return RankerFeatures(
            tfidf=math.log1p(support.tfidf),
            cosine=COSINE_SCALE * support.tfidf / (self.similarity.length + SHORT_SITE),
            lone_word=self.similarity.lone_word(support.candidate.official),
            phrases=math.log1p(support.strength),
            prominence=math.log1p(support.prominence),
            in_title=support.in_headline and _is_in_title(support),
            unnamed=not support.naming,
            business_type=self._business_types.get(self._relations.business_type(support.candidate.code) or "", 0.0),
            commonness=support.commonness,
        )

    def main(self, support: Support, ranked: RankerFeatures, probability: float) -> MainFeatures:
        """What judges the subclass that ranks first. `probability` is the ranker's."""
        named = min(1.0, support.named)
        return MainFeatures(
            1, math.log(probability), ranked.tfidf, ranked.cosine, named, ranked.prominence, ranked.unnamed
        )

    def secondary(
        self, support: Support, ranked: RankerFeatures, probability: float, main: Support
    ) -> SecondaryFeatures:
        """What judges any other subclass, beside the main one."""
        other, first, stated = support.candidate, main.candidate, _is_stated(support)
        own_phrases = sum([use.amount for use in support.naming if first.official not in use.phrase.names])
        products = self._concepts[other.official].links.get("mainProduct", ())
        same_class = other.code[:NACE_CLASS] == first.code[:NACE_CLASS]
        supplies = support.prominence < HEADING_WEIGHT and self._relations.buys_from(first.code, other.code)
        return SecondaryFeatures(
            bias=1,
            probability=math.sqrt(probability),
            tfidf=min(1.0, (1 + support.tfidf) / (1 + main.tfidf)),
            own_phrases=math.log1p(own_phrases),
            same_class=same_class,
            named=min(1.0, support.named),
            prominence=ranked.prominence,
            unnamed=ranked.unnamed,
            stated=stated,
            offered=stated and _is_offered(support, main),
            thin=support.named < THIN_NAMED and support.ambiguous < THIN_AMBIGUOUS and not stated,
            cooccurrence=self._cooccurrence(first, other),
            goes_with=same_class or not self._offers_of(first).isdisjoint(products),
            upstream=support.market or supplies,
        )

    def _cooccurrence(self, main: ConceptCandidate, other: ConceptCandidate) -> float:
        """1 for trades of one division, or that the vocabulary links to the same product or job; 0 for strangers."""
        same_division = main.code[:DIVISION] == other.code[:DIVISION]
        if same_division or not self._offers_of(main).isdisjoint(self._offers_of(other)):
            apart = main.code[:GROUP] != other.code[:GROUP] and self._relations.has_trait(main.code, "Heterogeneous")
            return LOOSELY_RELATED if apart else 1.0
        return LOOSELY_RELATED if self._relations.same_family(main.code, other.code) else 0.0

    def _offers_of(self, activity: ConceptCandidate) -> set[str]:
        links = self._concepts[activity.official].links
        return {iri for link in _OFFER_LINKS for iri in links.get(link, ())}


def declared_codes(documents: Sequence[Document], relations: Relations) -> set[str]:
    """The subclasses of the home page's schema.org types, and the first APE code: a later one is the host's."""
    codes: set[str] = set()
    for item in documents[0].items if documents else ():
        types = item.get("@type")
        for name in types if isinstance(types, list) else [types]:
            codes |= relations.marked_up_as(str(name))
    lines = (block.text for document in documents if document.role == "legal" for block in document.blocks)
    if ape := next(filter(None, (_APE.search(line) for line in lines if "APE" in line or "NAF" in line)), None):
        codes.add(ape.expand(r"\1.\2\3"))
    return codes


def _business_types(word_weights: Mapping[str, float]) -> dict[str, float]:
    """By how much the site speaks as each type of business more than as any other, from -1 to 1."""
    totals = defaultdict[str, float](float)
    for key, name in BUSINESS_TYPE_WORDS.items():
        totals[name] += math.log2(1 + word_weights.get(key, 0.0))
    totals["Maker"] += MAKER_BONUS * min(1.0, word_weights.get(_MAKER, 0.0) / FULL_BONUS_WEIGHT)
    scale = max(totals.values()) + FEW_WORDS
    rivals = {name: max(total for other, total in totals.items() if other != name) for name in totals}
    return {name: total / scale - rivals[name] / scale for name, total in totals.items()}


def _is_in_title(support: Support) -> bool:
    """A title such as "Fabricant de portails" outweighs pages about gates, which a fitter's site would have too."""
    sure = (occurrence for use in support.naming if use.candidate.kind == "name" for occurrence in use.occurrences)
    return any(occurrence.passage.headline and occurrence.weight >= TITLE_WEIGHT for occurrence in sure)


def _is_offered(support: Support, main: Support) -> bool:
    """Stated as work of its own, as a list of services does: "pose de panneaux solaires"."""
    return any(
        (use.phrase.key[0] in ACTIONS or occurrence.worked_on) and _is_outright(occurrence)
        for use in support.naming
        if use.candidate.kind == "name" and main.candidate.official not in use.phrase.names
        for occurrence in use.occurrences
    )


def _is_stated(support: Support) -> bool:
    """Named in so many words, at least once, in the site's own text."""
    sure = (use for use in support.naming if use.candidate.kind == "name" and use.share > MAJOR_SHARE)
    return support.named > 0 and any(_is_outright(occurrence) for use in sure for occurrence in use.occurrences)


def _is_outright(occurrence: Occurrence) -> bool:
    return occurrence.match.quality > OUTRIGHT_QUALITY and occurrence.weight >= OUTRIGHT_WEIGHT
