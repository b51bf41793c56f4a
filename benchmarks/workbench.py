"""How many suggestions name roofing work, beside LDA's; and what accepting them does on roofers left out.

usage: python benchmarks/workbench.py WORKSPACE LABELS.jsonl [--show]

The workspace is built with --no-lexicon from the labelled sites. Nothing is written to it.
Relevance is model-labelled, as the rule in `names_roofing_work`; --show prints each verdict.
"""

import argparse
from pathlib import Path

from extractors.evaluation import Label, read_labels, score
from extractors.site import SiteReader
from extractors.text.morphology import keys_of, phrase_key
from kg.core.settings import load_settings
from kg.pipeline.opening import open_workspace
from kg.sources.crawl import load_site
from kg.tools.workbench.bench import Bench, FirmSite
from kg.tools.workbench.suggestions import SuggestedPhrase, corpus, mine, select
from kg.tools.workbench.topics import Options, topics
from ontologies.editing.decisions import Decision, with_decisions
from ontologies.vocabulary import Concept, Vocabulary

TRADES = keys_of("couverture zinguerie charpente démoussage étanchéité bâchage liteaunage hydrofugation sarking")
WORKS = TRADES | keys_of(
    """travaux pose installation rénovation réfection réparation remplacement changement entretien nettoyage traitement
    isolation reprise recherche détection habillage renforcement dépannage contrôle inspection création aménagement"""
)
PARTS = TRADES | keys_of(
    """toit toiture tuile ardoise zinc gouttière chéneau noue faîtage solin velux combles fuite cheminée souche lucarne
    hydrofuge mousse"""
)
DETAILS = keys_of("fenêtre neuf neuve complète traditionnelle mécanique naturelle anti mesure urgence")


def names_roofing_work(phrase: str) -> bool:
    """A roofer's trade, or work on a part of a roof, with no stray word. "Tuiles" and "rénovation" are neither."""
    key = phrase_key(phrase)
    return bool(key) and key[0] in WORKS and not PARTS.isdisjoint(key) and set(key[1:]) <= PARTS | DETAILS | WORKS


def report_share(name: str, phrases: list[str], show: bool) -> None:
    top = phrases[:30]
    print(f"{name}: {sum(map(names_roofing_work, top))} of the top {len(top)} name roofing work")
    if show:
        print("  " + "; ".join(("+" if names_roofing_work(phrase) else "-") + phrase for phrase in top))


def suggested(bench: Bench, roofing: Concept, sources: list[FirmSite]) -> list[SuggestedPhrase]:
    return select(bench, roofing, mine(bench, roofing, sources, lambda steps: None), "activity", 100)


def phrase_f(vocabulary: Vocabulary, labels: list[Label], folder: Path) -> float:
    reader, sites = SiteReader(vocabulary), (load_site(str(folder / label.site)) for label in labels)
    cases = ((label, reader.read(pages), pages[0].name) for label, pages in zip(labels, sites, strict=True))
    return score(cases).measures["activity_phrases"].pooled.f


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    bench = Bench.open(open_workspace(arguments.workspace), load_settings(offline=True), lexicon=False)
    roofing = bench.concept("43.91B")
    sources = corpus(bench, roofing)
    labelled = [label for label in read_labels(arguments.labels) if label.activity_phrases]
    for fold in (sources, sources[::2], sources[1::2]):
        found = suggested(bench, roofing, fold)
        report_share(f"Mined on {len(fold)} sites", [each.phrase for each in found], arguments.show)
        right = [Decision("accept", each.phrase, roofing.iri) for each in found if names_roofing_work(each.phrase)]
        others = [label for label in labelled if label.site not in {Path(source.site).name for source in fold}]
        vocabularies = bench.vocabulary, with_decisions(bench.vocabulary, right)
        before, after = (phrase_f(each, others, arguments.labels.parent) for each in vocabularies)
        print(f"  {len(right)} of {len(found)} accepted: F on {len(others)} other roofers {before:.2f} -> {after:.2f}")
    for options in (Options(weighting="tw-idf"), Options(weighting="tf-idf")):
        phrases = list(dict.fromkeys(each.phrase for each in topics(bench, roofing, options)))
        report_share(f"LDA, {options.weighting}", phrases, arguments.show)


if __name__ == "__main__":
    main()
