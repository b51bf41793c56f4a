"""What decisions do to firms: previewed from the archive, or published."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import polars as pl

from extractors.concepts.reader import ConceptReader
from extractors.model import CONCEPT_KINDS
from extractors.text.morphology import ACTIONS, WORD, stem
from extractors.text.phrase_matcher import PhraseMatcher
from extractors.text.tokeniser import SYNONYMS
from kg.core.progress import progress
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.curation.corrections import corrections
from kg.graph.snapshots import Snapshot, current_snapshot
from kg.pipeline.run import republish
from kg.tools.workbench.bench import Bench
from ontologies.editing.decisions import Decision, with_decisions
from ontologies.text import fold
from ontologies.vocabulary import Concept

PREVIEWED_SITES = 50
BATCH = 200  # firms whose texts are matched at once
PREFIX = 4  # letters of a word that the rough filter looks for
Change = Literal["gains", "loses", "keeps"]
_ACCENTED = {"a": "[aàâä]", "c": "[cç]", "e": "[eéèêë]", "i": "[iîï]", "o": "[oôö]", "u": "[uùûü]"}


class Effect(NamedTuple):
    change: Change
    siren: str
    firm: str
    concept: Concept
    quote: str
    page: str


@dataclass(frozen=True)
class Preview:
    effects: list[Effect]
    firms: int  # whose site may hold the phrase
    read: int  # those of them that were read


@dataclass(frozen=True)
class Applied:
    snapshot: Snapshot
    effects: list[Effect]

    def firms(self, change: str) -> int:
        return len({effect.siren for effect in self.effects if effect.change == change})


def preview(bench: Bench, decision: Decision, most: int = PREVIEWED_SITES) -> Preview:
    """Reads the sites that use the phrase twice, with the decision and without. Nothing is recorded."""
    then = with_decisions(bench.vocabulary, [decision])
    phrases = list(filter(None, (decision.phrase, decision.suggested, decision.label)))
    sirens, read = _users(bench, phrases, most)
    sources, effects = bench.sources(read), list[Effect]()
    readers = [ConceptReader(vocabulary) for vocabulary in (bench.vocabulary, then)] if sources else []
    corrected = {(each.siren, each.value) for each in corrections(bench.workspace, then)}
    with progress("Reading sites", len(sources)) as advance:
        for site in bench.opened(sources):
            source = site.source
            was, now = ({found.concept: found.evidence for found in r.read(site.documents)[0]} for r in readers)
            for iri, evidence in (was | now).items():
                change: Change = "gains" if iri not in was else "keeps" if iri in now else "loses"
                if (change != "keeps" or iri == decision.target) and (source.siren, iri) not in corrected:
                    quote = site.quotable(evidence.quote)
                    effects.append(Effect(change, source.siren, source.name, then.concepts[iri], quote, evidence.page))
            advance(1)
    return Preview(_ordered(effects), sirens, len(sources))


def apply(workspace: Workspace, settings: Settings) -> Applied:
    """Annotates the archived pages again and publishes, with no crawl."""
    with workspace.building():
        before = current_snapshot(workspace)
        before.check_intact()
        old, old_concepts = _concept_facts(before), before.vocabulary().concepts  # publishing may prune that snapshot
        after = republish(workspace, settings)
    new, concepts = _concept_facts(after), old_concepts | after.vocabulary().concepts
    return Applied(after, _ordered([*_only_in(new, old, "gains", concepts), *_only_in(old, new, "loses", concepts)]))


def _users(bench: Bench, phrases: list[str], most: int) -> tuple[int, pl.Series]:
    """How many firms may use a phrase, and the first that do. A rough filter spares the matcher most pages."""
    texts, facts = bench.snapshot.table("texts"), bench.snapshot.table("facts")
    quotes = facts.filter(pl.col("kind").is_in(CONCEPT_KINDS)).select("siren", text="quote")  # titles are only there
    rough = pl.concat([texts.select("siren", "text"), quotes]).filter(pl.any_horizontal(map(_may_hold, phrases)))
    candidates = rough.select("siren").unique().sort("siren").collect(engine="streaming")["siren"]
    matcher, users = PhraseMatcher((phrase, phrase) for phrase in phrases), list[str]()
    for start in range(0, len(candidates), BATCH):
        batch = candidates.slice(start, BATCH)
        pages = rough.filter(pl.col("siren").is_between(pl.lit(batch[0]), pl.lit(batch[-1]))).collect()
        users += sorted({siren for siren, text in pages.iter_rows() if matcher.find(text)})
        if len(users) >= most:
            return len(users) + len(candidates[start + BATCH :]), pl.Series(users[:most], dtype=pl.String)
    return len(users), pl.Series(users, dtype=pl.String)


def _may_hold(phrase: str) -> pl.Expr:
    """The start of each word that has no synonym or verb, whatever its accents."""
    steady = (w for w in WORD.findall(phrase) if (key := stem(w)) and key not in ACTIONS and key not in SYNONYMS)
    starts = (fold(word)[: min(PREFIX, len(stem(word)) - 1)] for word in steady if "oe" not in fold(word))
    patterns = (
        "(?i)" + "".join(_ACCENTED.get(letter, letter) for letter in start) for start in starts if start.isalnum()
    )
    return pl.all_horizontal(pl.col("text").is_not_null(), *map(pl.col("text").str.contains, patterns))


def _concept_facts(snapshot: Snapshot) -> pl.DataFrame:
    facts = snapshot.table("facts").filter(pl.col("kind").is_in(CONCEPT_KINDS))
    named = facts.unique(["siren", "value"], keep="first").join(snapshot.table("firms"), on="siren")
    return named.select("siren", "name", "value", "quote", "page").collect()


def _only_in(
    facts: pl.DataFrame, others: pl.DataFrame, change: Change, concepts: dict[str, Concept]
) -> Iterator[Effect]:
    for siren, name, iri, quote, page in facts.join(others, on=["siren", "value"], how="anti").iter_rows():
        yield Effect(change, siren, name or siren, concepts[iri], quote or "", page or "")


def _ordered(effects: list[Effect]) -> list[Effect]:
    order = get_args(Change)
    return sorted(effects, key=lambda each: (order.index(each.change), each.firm, each.siren, each.concept.iri))
