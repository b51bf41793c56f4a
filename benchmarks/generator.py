"""A seeded, invented region: a registry file, and its firms' sites as a finished crawl leaves them in the archive.

Towns are weighted by population and trades by a Zipf law; page sizes are log-normal, and no two pages share a text.
"""

import csv
import itertools
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pyproj import Transformer
from stdnum import luhn

from extractors.model import Page
from kg.core.clock import instant, timestamp
from kg.core.storage import Storage
from kg.sources.crawl import Archive, Visit
from kg.sources.crawl.archive import Capture
from ontologies.places import Commune, centre_of, places
from ontologies.vocabulary import load_vocabulary

FIRMS, SITES, PAGES_PER_SITE = 254_000, 22_000, 25  # the paper's Aquitaine
FIRST_NUMBER = 90_001  # gives the demo's SIRENs, which the example queries name
DEPARTMENTS = ("24", "33", "40", "47", "64")
COMMON_TRADES = (
    "68.20B 56.10A 43.99C 96.02A 70.22Z 43.21A 01.21Z 43.32A 43.34Z 56.10C 43.22A 86.90E 45.20A 68.31Z 47.71Z "
    "81.30Z 10.71C 69.10Z 43.91B 62.01Z 55.20Z 96.02B 49.32Z 43.91A 47.73Z 55.10Z 75.00Z"
).split()
SYLLABLES = "ba ber ca cas da du fa ga gar la lar le ma mon na pa pey ra ri ro sa sou ta tou vi zac lac nac lin".split()
PROSE = (
    "nous de la le et les des pour votre notre une avec dans vous sur équipe qualité depuis projet devis clients "
    "région savoir année besoins écoute accueil soin sérieux proximité confiance rapide demande famille village "
    "semaine plaisir choix idée travail résultat attention détail saison visite question réponse prix délai"
).split()


@dataclass(frozen=True)
class Firm:
    number: int
    name: str
    naf: str
    commune: Commune
    street: str

    @property
    def siren(self) -> str:
        return _checked(f"00{self.number:06}")

    @property
    def url(self) -> str:
        return f"https://firm{self.number}.example/"

    @property
    def house(self) -> int:
        return self.number % 97 + 1


def _checked(digits: str) -> str:
    return digits + luhn.calc_check_digit(digits)


def _word(rng: random.Random) -> str:
    return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 4)))


def _zipf(size: int) -> list[float]:
    return list(itertools.accumulate(1 / (rank + 5) for rank in range(size)))


@cache
def trade_phrases() -> dict[str, list[str]]:
    vocabulary, phrases = load_vocabulary(), defaultdict(list)
    for term in vocabulary.terms():
        concept = vocabulary.official(term.concept)
        if term.kind == "name" and term.origin == "lexicon" and concept.level == "subclass":
            phrases[concept.code].append(term.text)
    return phrases


@cache
def _words() -> list[str]:
    """To draw from evenly: frequent words are in it many times."""
    rng = random.Random(0)
    words = PROSE + [_word(rng) for _ in range(20_000)]
    return rng.choices(words, cum_weights=_zipf(len(words)), k=200_000) + PROSE * 4000


def firms(count: int) -> list[Firm]:
    rng = random.Random(1)
    towns = [town for town in places().communes.values() if town.department in DEPARTMENTS and town.postcodes]
    trades = COMMON_TRADES + sorted(trade_phrases().keys() - set(COMMON_TRADES))
    drawn = zip(
        rng.choices(trades, cum_weights=_zipf(len(trades)), k=count),
        rng.choices(towns, [town.population for town in towns], k=count),
        strict=True,
    )
    return [
        Firm(number, f"{_word(rng)} {_word(rng)}".title(), naf, town, f"rue {_word(rng).title()}")
        for number, (naf, town) in enumerate(drawn, FIRST_NUMBER)
    ]


def _registry_rows(region: list[Firm]) -> Iterator[dict[str, object]]:
    rng, to_lambert = random.Random(2), Transformer.from_crs("EPSG:4326", "EPSG:2154", always_xy=True).transform
    for firm in region:
        x, y = to_lambert(*centre_of([firm.commune.code]) or ())
        unit = {
            "siren": firm.siren,
            "denominationUniteLegale": firm.name.upper(),
            "categorieJuridiqueUniteLegale": rng.choice(["5499", "5499", "5710", "6540"]),
            "dateCreationUniteLegale": f"{rng.randint(1970, 2026)}-{rng.randint(1, 12):02}-01",
            "trancheEffectifsUniteLegale": rng.choice(["NN", "NN", "01", "02", "03", "11"]),
            "activitePrincipaleUniteLegale": firm.naf,
            "nomenclatureActivitePrincipaleUniteLegale": "NAFRev2",
        }
        for branch in range(min(int(rng.paretovariate(3.5)), 20)):
            yield unit | {
                "siret": _checked(f"{firm.siren}{branch + 1:04}"),
                "etablissementSiege": str(branch == 0).lower(),
                "etatAdministratifEtablissement": "A",
                "activitePrincipaleEtablissement": firm.naf,
                "numeroVoieEtablissement": firm.house + branch,
                "libelleVoieEtablissement": firm.street.upper(),
                "codePostalEtablissement": firm.commune.postcodes[0],
                "codeCommuneEtablissement": firm.commune.code,
                "libelleCommuneEtablissement": firm.commune.name.upper(),
                "coordonneeLambertAbscisseEtablissement": f"{rng.gauss(x, 900):.1f}",
                "coordonneeLambertOrdonneeEtablissement": f"{rng.gauss(y, 900):.1f}",
            }


def write_csv(path: Path, rows: Iterator[dict[str, object]]) -> Path:
    first = next(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(first))
        writer.writeheader()
        writer.writerows(itertools.chain([first], rows))
    return path


def write_registry(path: Path, region: list[Firm]) -> Path:
    return write_csv(path, _registry_rows(region))


def pages(firm: Firm, edition: int = 0) -> list[Page]:
    rng = random.Random(f"{firm.number} {edition}")
    count = min(max(3, round(rng.lognormvariate(0, 0.6) * PAGES_PER_SITE / 1.197)), 120)
    names = ["", "contact", "mentions-legales", *(f"{_word(rng)}-{rank}" for rank in range(count - 3))]
    phrases = rng.sample(trade_phrases()[firm.naf], min(8, len(trade_phrases()[firm.naf])))
    address = f"{firm.house} {firm.street}, {firm.commune.postcodes[0]} {firm.commune.name}"
    phone = f"05 36 49 {rng.randrange(100):02} {rng.randrange(100):02}"
    menu = "".join(f'<li class="menu-item"><a href="/{name}">{name or "Accueil"}</a></li>' for name in names[:12])
    style = "".join(f".{_word(rng)}{{margin:{rank}px;color:#{rank:03}}}" for rank in range(rng.randint(30, 200)))
    special = {
        "contact": f"<p>{address}</p><p>Écrivez à contact@firm{firm.number}.example</p>",
        "mentions-legales": f"<p>Éditeur : {firm.name}, SIREN {firm.siren}, {address}.</p>"
        "<p>Hébergeur : Nuage du Nord, 80 rue des Baies Froides, 59000 Lille.</p>",
    }

    def paragraph() -> str:
        words = rng.choices(_words(), k=rng.randint(12, 45))
        if rng.random() < 0.4:
            words.insert(rng.randrange(len(words)), rng.choice(phrases))
        return f'<div class="row"><div class="col-12 block"><p>{" ".join(words).capitalize()}.</p></div></div>'

    def page(name: str) -> Page:
        body = special.get(name, "") + "".join(paragraph() for _ in range(round(rng.lognormvariate(1.8, 0.7)) + 1))
        title = f"{firm.name} – {rng.choice(phrases)}"
        html = (
            f'<!doctype html><html lang="fr"><head><meta charset="utf-8"><title>{title}</title><style>{style}</style>'
            f"</head><body><nav><ul>{menu}</ul></nav><main><h1>{title}</h1>{body}</main>"
            f"<footer><p>{firm.name}, {address}</p><p>Tél. : {phone}</p></footer></body></html>"
        )
        return Page(firm.url + name, firm.url + name, html.encode(), timestamp())

    return [page(name) for name in names]


def archive_sites(workspace: Path, owners: list[Firm], edition: int = 0) -> tuple[int, int]:
    """Returns the number of pages and of their bytes."""
    archive, count, size = Archive(Storage(str(workspace))), 0, 0
    for firm in owners:
        site = pages(firm, edition)
        archive.save(Visit(firm.url, firm.url, "read", None, instant(), timestamp()), [Capture(page) for page in site])
        count, size = count + len(site), size + sum(len(page.body) for page in site)
    return count, size
