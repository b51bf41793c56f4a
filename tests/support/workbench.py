"""A small town for the workbench: three roofers, three hairdressers and a plumber, built with no lexicon."""

import shutil

import pytest
from filelock import FileLock
from stdnum import luhn

from kg import Enseigne
from kg.core.settings import load_settings
from kg.pipeline.opening import open_workspace
from kg.tools.workbench.bench import Bench

PAGE = """<!doctype html><html lang="fr"><meta charset="utf-8"><title>{name}</title>
<nav><a href="index.html">Accueil</a> <a href="index.html#a">Visite de l'atelier</a></nav>
<main><h1>{name}</h1><p>Devis gratuit, satisfaction garantie. Livraison de cadeaux à Langon et à Bordeaux.</p>{text}</main>
<footer>Hébergement de site par Nuage. Tous droits réservés.</footer></html>"""
FIRMS = [
    ("Toits Verdelais", "43.91B", ["Votre couvreur zingueur assure la pose de closoirs ventilés.", "Démoussage de toiture", "Mise hors d'eau", "Des ardoises naturelles, choisies par Mme Odile Pradère pour le démoussage de toiture."]),
    ("Faîte Ciron", "43.91B", ["Le couvreur zingueur réalise pose et réparation de closoirs ventilés.", "Démoussage des toitures", "Mise hors d'eau après tempête.", "Ardoises naturelles"]),
    ("Maison Brannens", "43.91B", ["Pose de closoirs ventilés", "Nous proposons le démoussage de votre toiture <script>x</script>&lt;b&gt;vite&lt;/b&gt;.", "Nous ne faisons pas de ramonage de cheminée.", "Mise hors d'eau en urgence."]),
    ("Salon Mimosa", "96.02A", ["Lissage brésilien", "Coupe homme", "Notre coloriste propose un balayage."]),
    ("Salon Pivoine", "96.02A", ["Lissage brésilien", "Coupe homme", "Balayage"]),
    ("Salon Lilas", "96.02A", ["Nous pratiquons le lissage brésilien.", "Balayage"]),
    ("Eaux Pujolaises", "43.22A", ["Débouchage de canalisations", "Nous faisons aussi la pose de closoirs ventilés."]),
]  # fmt: skip
SIRENS = [(start := f"0009710{number}") + luhn.calc_check_digit(start) for number in range(len(FIRMS))]
PLUMBER = SIRENS[-1]


def build_town(folder, firms=FIRMS):
    registry, websites = ["siren,denominationUniteLegale,activitePrincipaleUniteLegale,siret"], ["siren,site"]
    for siren, (name, code, lines) in zip(SIRENS, firms, strict=False):
        (site := folder / "sites" / siren).mkdir(parents=True)
        text = "".join(f"<p>{line}</p>" for line in lines)
        (site / "index.html").write_text(PAGE.format(name=name, text=text), encoding="utf-8")
        registry.append(f"{siren},{name},{code},{siren}0001{luhn.calc_check_digit(siren + '0001')}")
        websites.append(f"{siren},sites/{siren}")
    for name, rows in (("registry.csv", registry), ("websites.csv", websites)):
        (folder / name).write_text("\n".join(rows), encoding="utf-8")
    graph = Enseigne(folder / "workspace")
    graph.build(registry=folder / "registry.csv", websites=folder / "websites.csv", lexicon=False)
    shutil.rmtree(folder / "sites")  # from here on, only the archive has them
    return graph.workspace


@pytest.fixture
def town(tmp_path_factory, tmp_path):
    """A copy that the test may change."""
    folder = tmp_path_factory.getbasetemp() / "workbench-town"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            build_town(folder)
    return open_workspace(shutil.copytree(folder / "workspace", tmp_path / "town"))


def bench_of(workspace):
    return Bench.open(workspace, load_settings(workspace.root))
