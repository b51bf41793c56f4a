"""A small town with planted names, numbers and streets, none of which occurs anywhere else."""

import gzip

from kg import Enseigne
from tests.support.build import files_holding, write_csv, write_site
from tests.support.registry import siren, siret

ROOFS, POTTER, BAKERY = (siren(number) for number in (701, 702, 703))
OF_THE_POTTER = ("Kervadec", "Sittelles", "39 98 55 66", "639985566", "atelier-ysaure")
_NAV = '<nav><a href="index.html">Accueil</a> <a href="contact.html">Contact</a> {}</nav>'


def page(title, *paragraphs, links=""):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"<html lang=fr><meta charset=utf-8><title>{title}</title>{_NAV.format(links)}<main><h1>{title}</h1>{body}"


SITES = {
    "toits-omega.example": {
        "index.html": page(
            "Toits Omega, couvreur à Langon",
            "Fondée par G&eacute;rard <b>Quémerais</b>, notre entreprise réalise la pose de gouttières en zinc.",
            "M. Quémerais assure la réfection de toiture. Signé G. QUEMERAIS.",
            links='<a href="gerard-quemerais.html">Le gérant</a>',
        ),
        "histoire.html": page("Notre histoire", "Quémerais, c'est trente ans de toiture."),
        "gerard-quemerais.html": page("Le gérant", "Il est né à Brest."),
        "contact.html": page(
            "Contact",
            "Toits Omega, 3 rue des Gemmeurs, 33210 Langon. Tél. : 05 36 49 30 01 – contact@toits-omega.example",
            "Nadia Vasselier, secrétaire : 06 39 98 11 22 – nadia.vasselier@toits-omega.example",
            "Karim Belhadjar, chef de chantier : 06 39 98 33 44 – kbelhadjar@toits-omega.example",
            "Écrire au gérant : gquemerais@mail.example",
            '<a href="https://www.linkedin.com/in/nadia-vasselier-0000">LinkedIn</a>',
        ),
    },
    "atelier-ysaure.example": {
        "index.html": page("Ysaure Kervadec, céramiste à Preignac", "Je fabrique des poteries en grès."),
        "contact.html": page(
            "Contact", "Ysaure Kervadec, 7 impasse des Sittelles, 33210 Preignac. Tél. 06 39 98 55 66"
        ),
    },
}


def registry_row(number, name, **more):
    place = {"numero": 3, "voie": "RUE DES GEMMEURS", "code postal": "33210", "commune": "LANGON"}
    legal = {"statutDiffusionEtablissement": "O", "categorieJuridiqueUniteLegale": "5499", "naf": "43.91B"}
    return {"siret": siret(number), "denomination": name, **legal, **place, **more}


def write_registry(folder, *, restricted=False, others=4):
    potter = {"categorieJuridiqueUniteLegale": "1000", "naf": "23.41Z", "commune": "PREIGNAC"}
    potter |= {"numero": 7, "voie": "IMPASSE DES SITTELLES"}
    if restricted:
        potter |= {"statutDiffusionEtablissement": "P", "numero": "[ND]", "voie": "[ND]"}
    rows = [
        registry_row(ROOFS, "TOITS OMEGA", dirigeant="QUEMERAIS Gérard Jean"),
        registry_row(POTTER, "[ND]" if restricted else "YSAURE KERVADEC", **potter),
        *(registry_row(siren(703 + rank), f"FOURNIL {rank}") for rank in range(others)),
    ]
    return write_csv(folder / "registry.csv", rows)


def planted(folder):
    """Built twice, the first snapshot pinned by a saved search."""
    for domain, pages in SITES.items():
        write_site(folder / domain, pages)
    sites = write_csv(
        folder / "sites.csv", ({"siren": a, "site": b} for a, b in zip((ROOFS, POTTER), SITES, strict=True))
    )
    points = [("33337", "Preignac", "Impasse des Sittelles", 7), ("33227", "Langon", "Rue des Gemmeurs", 3)]
    ban = write_csv(
        folder / "ban.csv",
        (
            {"id": f"{code}_0001_0000{number}", "numero": number, "rep": "", "nom_voie": street, "code_postal": "33210"}
            | {"code_insee": code, "nom_commune": town, "lon": -0.25, "lat": 44.5 + number / 100}
            for code, town, street, number in points
        ),
    )
    graph = Enseigne(folder / "workspace", jobs=1, offline=True)
    graph.build(registry=write_registry(folder), websites=sites, ban=ban)
    graph.establishments(save="all")
    graph.build()
    return graph


def traces(graph, folder, *texts):
    """Where the workspace, or anything that it gives out even to its operator, still has one of the texts."""
    graph = Enseigne(graph.root, publish_personal=True, offline=True)
    dump = b"".join(gzip.decompress(path.read_bytes()) for path in graph.export(folder / "dump")).decode()
    listings = [graph.establishments(saved="all"), graph.diff("all")]
    outputs = {
        "dump": dump,
        "listings": "".join(listing.rows.write_json() for listing in listings),
        "search": "".join(str(graph.search(text).hits) for text in (*texts, "couvreur", "poteries")),
        "paths": "".join(str(path.relative_to(graph.root)) for path in graph.root.rglob("*")),
    }
    told = [name for name, output in outputs.items() if any(text.lower() in output.lower() for text in texts)]
    return told + files_holding(graph.root, *texts)
