"""How often a row of a list is matched to its Metz firm, and how often that of an absent firm is accepted.

python -m benchmarks.search_names ../shared/data [--part held-out] [--rows 150] [--errors]

Firms are parted in two by their SIREN. Tune on `tuning`, and report `held-out`, which has another seed too.
"""

import argparse
import tempfile
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import polars as pl

from benchmarks.name_variants import DISTORTIONS, Shop, Variant, garbled, letters, main_words, near_names, typed_address
from extractors.matching.linkage import Verdict
from kg import Enseigne
from kg.graph.tables import Tables, empty
from kg.search.matching import Directory, Row

METZ = "reference/sirene/metz_establishments.csv"
PARTS = ("tuning", "held-out")
PLACES = ("another street", "the same street", "no address")
REMOVED = "removed from the graph"
RARE = 2  # establishments that bear a word


@dataclass(frozen=True)
class Case:
    kind: str
    name: str
    cells: dict[str, str]
    shop: Shop  # that it was made from
    is_absent: bool = False


def shops_of(tables: Tables) -> list[Shop]:
    firms = tables.read("firms").select("siren", "name").drop_nulls()
    bearers = Counter(map(letters, firms["name"]))
    rows = tables.read("establishments").join(firms, on="siren").drop_nulls("street").sort("siret")
    sign, activity = (
        pl.col("shop_names").list.first().alias("sign"),
        pl.col("activity_code").fill_null("").alias("activity"),
    )
    rows = rows.select("siren", "siret", "name", sign, activity, "number", "street", "postcode")
    return [Shop(**row, has_namesake=bearers[letters(row["name"])] > 1) for row in rows.iter_rows(named=True)]


def cases(everyone: Sequence[Shop], part: str, rows: int) -> Iterator[Case]:
    """Up to `rows` of each kind, and one for a firm at most."""
    rng = Random(part)
    shops = [shop for shop in everyone if PARTS[zlib.crc32(shop.siren.encode()) % len(PARTS)] == part]
    borne = {letters(name) for shop in everyone for name in (shop.name, shop.sign or "")}
    counts = Counter(word for shop in everyone for word in shop.name.split())
    distinctive = sorted(word for word, count in counts.items() if count <= RARE and word.isalpha() and word[3:])
    alone = {
        main_words(name)[0] for shop in everyone for name in (shop.name, shop.sign or "") if len(main_words(name)) == 1
    }
    distinctive = [word for word in distinctive if word not in alone | borne]  # or the near-name is another firm's

    def drawn(variant: Variant, count: int = rows) -> list[tuple[Shop, str]]:
        mixed = {shop.siren: shop for shop in rng.sample(shops, len(shops))}.values()
        made = [(shop, name) for shop in mixed if (name := variant(shop, rng))]
        return [(shop, rng.choice([str.title, str.title, str.lower, str.upper])(name)) for shop, name in made[:count]]

    for kind, variant in DISTORTIONS.items():
        for shop, name in drawn(variant):
            yield Case(kind, name, typed_address(shop.number, shop.street, shop.postcode, rng), shop)
    for kind, variant in near_names(distinctive).items():
        for at, (shop, name) in enumerate(one for one in drawn(variant) if letters(one[1]) not in borne):
            place = PLACES[at % len(PLACES)]
            street = shop.street if place == "the same street" else rng.choice(everyone).street
            cells = typed_address(str(rng.randint(1, 80)), street, shop.postcode, rng)
            yield Case(f"{kind}, {place}", name, {"town": "Metz"} if place == "no address" else cells, shop, True)
    for shop, name in drawn(lambda shop, _: shop.name, 2 * rows):
        yield Case(REMOVED, name, typed_address(shop.number, shop.street, shop.postcode, rng), shop, True)


def directory_of(tables: Tables, without: Sequence[str] = ()) -> Directory:
    firms = tables.read("firms").filter(~pl.col("siren").is_in(without))
    return Directory(firms, tables.read("establishments"), empty("facts"))


def measure(
    tables: Tables, part: str, rows: int, show: Callable[[Case, Verdict], None] | None = None
) -> dict[str, Counter[str]]:
    """By kind of row, then in all for the firms that are `present` and `absent`. `show` is given each error."""
    asked = list(cases(shops_of(tables), part, rows))
    whole = directory_of(tables)
    lacking = directory_of(tables, [case.shop.siren for case in asked if case.kind == REMOVED])
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for case in asked:
        verdict = (lacking if case.kind == REMOVED else whole).match(Row.of(case.name, **case.cells))
        right = not case.is_absent and verdict.siren == case.shop.siren
        wrong = bool(verdict.siren) and not right
        totals = ["present"] if not case.is_absent else [] if case.kind == REMOVED else ["absent"]
        totals += ["removed, no namesake"] if case.kind == REMOVED and not case.shop.has_namesake else []
        for kind in (*case.kind.split(", "), *totals):
            counts[kind].update(rows=1, right=right, wrong=wrong, siret=right and verdict.siret == case.shop.siret)
            counts[kind].update(wrong_siret=right and verdict.siret not in (None, case.shop.siret))
        if show and (wrong or not (right or case.is_absent)):
            show(case, verdict)
    return dict(
        sorted(counts.items(), key=lambda entry: (entry[0] in PLACES) + 2 * (entry[0] in ("present", "absent")))
    )


def measure_typos(tables: Tables, seed: int, step: int = 1) -> Counter[str]:
    """With the town alone. Every firm is tried, even one that shares its name with another."""
    rng, counts, directory = Random(seed), Counter[str](), directory_of(tables)
    firms = tables.read("firms").select("siren", "name").drop_nulls()
    for siren, name in [(siren, garbled(name, rng)) for siren, name in firms.iter_rows()][::step]:
        verdict = directory.match(Row.of(name, town="Metz"))
        right = any(link.establishment.siren == siren for link in verdict.links[:1])
        counts.update(names=1, right=right, matched=bool(verdict.siren), wrongly=bool(verdict.siren) and not right)
    return counts


def _show(case: Case, verdict: Verdict) -> None:
    offered = (f"{link.name} {link.bits:.1f} {link.clues[1:]}" for link in verdict.firms[:2])
    print(f"{case.kind}: {case.name} | {case.cells.get('address')} | {case.shop.name} | {verdict.status}:", *offered)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=PARTS, default=PARTS[0])
    parser.add_argument("--rows", type=int, default=150, help="of each kind")
    parser.add_argument("--seed", type=int, default=1, help="of the typos")
    parser.add_argument("--errors", action="store_true", help="print each")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        tables = Enseigne(folder, offline=True, jobs=1).build(registry=arguments.data.resolve() / METZ).tables
        report(measure(tables, arguments.part, arguments.rows, _show if arguments.errors else None))
        started = time.process_time()
        typos = measure_typos(tables, arguments.seed)
        seconds = time.process_time() - started
    print(f"One typo, no address. First candidate right: {typos['right'] / typos['names']:.1%} of {typos['names']}")
    print(f"Declared a match: {typos['matched']}, of which wrongly: {typos['wrongly']}")
    print(f"{1000 * seconds / typos['names']:.1f} ms of CPU a name")


def report(counts: dict[str, Counter[str]]) -> None:
    measures = ("right", "wrong", "siret", "wrong_siret")
    print(f"{'':<24}{'rows':>6}", *(f"{name:>11}" for name in measures))
    for kind, one in counts.items():
        print(f"{kind:<24}{one['rows']:>6}", *(f"{one[name] / one['rows']:>11.1%}" for name in measures))


if __name__ == "__main__":
    main()
