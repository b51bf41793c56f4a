"""How often reconciliation finds a Metz firm whose name has its case, its legal form and one letter changed.

python -m benchmarks.search_names ../shared/data [--seed 1]
"""

import argparse
import json
import random
import string
import tempfile
import time
from collections import Counter
from pathlib import Path

from kg import Enseigne, Snapshot
from kg.search.reconciliation import FIRMS

FORMS = ("SARL", "SAS", "SA", "EURL", "SASU", "SNC", "SCI", "SELARL", "SCP", "SCM")
METZ = "reference/sirene/metz_establishments.csv"


def garbled(name: str, rng: random.Random) -> str:
    """A legal form is dropped or replaced, or else one is added; the typo falls on any letter that is left."""
    words = [word for word in name.split() if word not in FORMS] or name.split()
    text = " ".join(words)
    at = rng.choice([position for position, letter in enumerate(text) if letter.isalpha()] or [0])
    letter = rng.choice(string.ascii_uppercase.replace(text[at], ""))
    typos = ["", letter, text[at] + letter]
    swapped = text[:at] + text[at : at + 2][::-1] + text[at + 2 :]
    text = rng.choice([*(text[:at] + typo + text[at + 1 :] for typo in typos), swapped])
    if len(words) == len(name.split()) or rng.random() < 0.5:
        form = rng.choice([form for form in FORMS if form not in name.split()])
        form = rng.choice([form, form, ".".join(form) + "."])
        text = rng.choice([f"{form} {text}", f"{text} {form}"])
    return rng.choice([str.lower, str.title])(text)


def measure(snapshot: Snapshot, seed: int) -> Counter[str]:
    """Every firm is tried, even one that shares its name with another: only its own SIREN is right."""
    rng, counts = random.Random(seed), Counter[str]()
    firms = snapshot.tables.read("firms").select("siren", "name").drop_nulls()
    for siren, name in firms.iter_rows():
        query = {"query": garbled(name, rng), "properties": [{"pid": "town", "v": "Metz"}]}
        first = next(iter(FIRMS.reconcile(snapshot, json.dumps({"q": query}))["q"]["result"]), {})
        right = first.get("id") == siren
        counts.update(
            names=1, right=right, matched=first.get("match", False), wrongly=first.get("match", False) and not right
        )
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        snapshot = Enseigne(folder, offline=True).build(registry=arguments.data.resolve() / METZ)
        started = time.process_time()
        counts = measure(snapshot, arguments.seed)
        seconds = time.process_time() - started
    print(f"First candidate right: {counts['right'] / counts['names']:.1%} of {counts['names']} names")
    print(f"Declared a match: {counts['matched']}, of which wrongly: {counts['wrongly']}")
    print(f"{1000 * seconds / counts['names']:.1f} ms of CPU a name")


if __name__ == "__main__":
    main()
