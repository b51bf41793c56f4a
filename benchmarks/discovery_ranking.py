"""How well a profile ranks pages: on Cranfield, then on French sites with the paper's sweep; and what it costs.

usage: discovery_ranking.py DATA [PLOT.svg]

DATA holds discovery/cranfield/ and websites/. The plot needs matplotlib.
"""

import json
import lzma
import random
import re
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

import trafilatura

from kg.core.settings import Settings
from kg.sources.crawl import load_site
from kg.sources.discovery.linkers import Linking
from kg.sources.discovery.profile import Profile, suggest
from kg.sources.discovery.reading import Reader, main_text
from kg.sources.discovery.results import site_score
from kg.sources.discovery.scoring import Scorer, TermStatistics

# Topics of the French sites, by words of their `trade`.
TRADES = [
    "couvreur",
    "restaurant|tapas|food truck|traiteur",
    "mairie",
    "garage|poids lourds",
    "rénovation|maçonnerie|ravalement",
    "élagueur|paysagiste",
    "ambulances|taxi",
]
DRAWS = 4
SWEEPS = {
    "delta": [0, 0.2, 0.4, 0.6, 0.8, 1],
    "concept_count": [1, 3, 5, 10, 15, 20, 30],
    "keyword_count": [10, 20, 40, 60, 80, 100, 150],
}
SETTINGS = Settings()


def scorer_for(examples, concepts, collection, **options):
    profile = Profile(examples=[], **options)
    return Scorer(profile.changed(**suggest(profile, [[example] for example in examples])), concepts, collection)


def measures(hits):
    """Average precision, precision at 10, and F-measure where precision meets recall."""
    ranks = [rank for rank, hit in enumerate(hits, 1) if hit]
    return mean(found / rank for found, rank in enumerate(ranks, 1)), mean(hits[:10]), mean(hits[: len(ranks)])


def cranfield(folder):
    reader = Reader(SETTINGS, lambda text, language: {})
    with lzma.open(folder / "docs.jsonl.xz", "rt", encoding="utf-8") as lines:
        documents = {
            int(row["id"]): reader.read_text(row["text"], row["title"], "en") for row in map(json.loads, lines)
        }
    relevant, collection, scores = defaultdict(list), TermStatistics(documents.values()), []
    for query, document, judgement in map(str.split, (folder / "qrels.tsv").read_text("utf-8").splitlines()):
        relevant[query] += [int(document)] if judgement == "1" else []
    for wanted in (sorted(found) for found in relevant.values() if len(found) >= 10):
        scorer = scorer_for([documents[number] for number in wanted[:5]], {}, collection)
        ranked = sorted(documents.keys() - wanted[:5], key=lambda number: -scorer.score(documents[number]).value)
        scores.append(measures([number in wanted for number in ranked]))
    average, top, _ = map(mean, zip(*scores, strict=True))
    print(f"Cranfield, {len(scores)} queries: MAP {average:.3f}, precision at 10 {top:.3f}")


def cost(pages, reader):
    """Milliseconds of CPU a page, starting with empty caches of words."""
    started = time.process_time()
    for page in pages:
        trafilatura.extract(page.body)
    usual = time.process_time()
    texts = [main_text(page) for page in pages]
    scorer = scorer_for([reader.read_text(texts[0])], {}, None)
    extracted = time.process_time()
    for text in texts:
        scorer.score(reader.read_text(text))
    spans = usual - started, extracted - usual, time.process_time() - extracted
    return [1000 * span / len(pages) for span in spans]


def french(folder):
    linking = Linking("embedded", "", None, SETTINGS)
    reader = Reader(SETTINGS, linking.frequencies)
    reader.read_text("Le chargement de la langue et des vocabulaires ne compte pas."), reader.read_text("Nor is this.")
    sites = [json.loads(line) for line in (folder / "sites.jsonl").read_text("utf-8").splitlines()]
    pages = {site["slug"]: load_site(folder / site["slug"]) for site in sites}
    every = [page for found in pages.values() for page in found]
    usual, ours, scoring = cost(every, reader)
    print(
        f"{len(every)} pages, ms each: trafilatura.extract {usual:.1f}, in fast mode {ours:.1f}, scoring {scoring:.1f}"
    )
    readings = {slug: [reader.read(page) for page in found] for slug, found in pages.items()}
    collection = TermStatistics(reading for found in readings.values() for reading in found)
    topics = [[site["slug"] for site in sites if re.search(trade, site["trade"])] for trade in TRADES]

    def quality(**options):
        """Up to three home pages are the examples; the other sites are ranked."""
        scores = []
        for topic in topics:
            for draw in range(DRAWS):
                seeds = random.Random(draw).sample(topic, min(3, len(topic) // 2))
                scorer = scorer_for([readings[seed][0] for seed in seeds], linking.known, collection, **options)
                best = {
                    slug: site_score([scorer.score(page).value for page in readings[slug]])
                    for slug in readings
                    if slug not in seeds
                }
                # A tie counts against the ranking.
                scores.append(
                    measures([slug in topic for slug in sorted(best, key=lambda slug: (-best[slug], slug in topic))])
                )
        average, _, balance = map(mean, zip(*scores, strict=True))
        return average, balance

    return {name: {value: quality(**{name: value}) for value in values} for name, values in SWEEPS.items()}


def plot(sweeps, path):
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sweep"})
    figure, panels = pyplot.subplots(1, 3, figsize=(10, 3), sharey=True, layout="constrained")
    titles = ["δ, the concepts' share", "Concepts", "Keywords"]
    for panel, title, (name, points) in zip(panels, titles, sweeps.items(), strict=True):
        panel.plot(list(points), list(points.values()), marker="o", label=["MAP", "F-measure"])
        panel.axvline(Profile.model_fields[name].default, color="grey", linestyle=":", label="default")
        panel.set(xlabel=title, ylim=(0, 1))
    panels[0].legend(loc="lower left")
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    cranfield(Path(sys.argv[1], "discovery/cranfield"))
    swept = french(Path(sys.argv[1], "websites"))
    for parameter, results in swept.items():
        print(parameter, "MAP/F:", "  ".join(f"{value}: {a:.2f}/{f:.2f}" for value, (a, f) in results.items()))
    if sys.argv[2:]:
        plot(swept, sys.argv[2])
