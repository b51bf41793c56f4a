"""A few of the demo's firms, as the inputs of a real build."""

import csv
import gzip
import shutil

import polars as pl
from pyoxigraph import Store

from kg import Enseigne
from kg.demo.town import firms, registry_rows

CARPENTER, ROOFER, ELECTRICIAN, BAKER = (firms()[rank] for rank in (0, 1, 4, 9))


def write_csv(path, rows):
    rows = list(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_site(folder, pages):
    folder.mkdir(parents=True, exist_ok=True)
    for name, page in pages.items():
        (folder / name).write_text(page, encoding="utf-8")


def inputs(folder, with_sites=(CARPENTER, ROOFER, ELECTRICIAN)):
    """The whole demo registry, and the sites of some firms, as keywords for `build`."""
    for firm in with_sites:
        write_site(folder / firm.domain, firm.pages())
    return {
        "registry": write_csv(folder / "registry.csv", registry_rows(firms())),
        "websites": write_csv(folder / "websites.csv", ({"siren": f.siren, "site": f.domain} for f in with_sites)),
    }


def built(folder, with_sites=(CARPENTER, ROOFER, ELECTRICIAN), **settings):
    graph = Enseigne(folder / "workspace", **settings)
    graph.build(**inputs(folder, with_sites))
    return graph


def restorable(folder, make):
    """Calls `make(town)` once. The result gives that town back as it was, at the path by which it knows its inputs."""
    (town := folder / "town").mkdir()
    make(town)
    kept = shutil.copytree(town, folder / "kept")

    def restored():
        shutil.rmtree(town)
        return shutil.copytree(kept, town)

    return restored


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def triples(snapshot, personal=True, dates=True):
    quads = Store.read_only(str(snapshot.store_path(personal)))
    return {str(quad) for quad in quads if dates or not quad.predicate.value.endswith("generatedAtTime")}


def values(graph, firm, predicate):
    return {row["v"] for row in graph.query(f'SELECT ?v {{ ?f ens:siren "{firm.siren}"; {predicate} ?v }}')}


def files_holding(folder, *texts):
    """Those with any of these texts in them, compressed or not, in any case. A store is read triple by triple."""
    found, wanted = [], [text.encode().lower() for text in texts]
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        content = path.read_bytes()
        if path.suffix in (".gz", ".reading"):
            content = gzip.decompress(content[content.index(b"\x1f\x8b") :])
        elif path.suffix == ".parquet":
            content = pl.read_parquet(path).write_json().encode()
        elif path.name == "IDENTITY":
            content = "\n".join(map(str, Store.read_only(str(path.parent)))).encode()
        if any(text in content.lower() for text in wanted):
            found.append(path.relative_to(folder).as_posix())
    return found
