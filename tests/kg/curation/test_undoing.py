"""Whatever was corrected, taking it back gives the graph of before."""

import csv
import random
from functools import partial

import pytest

from kg import Enseigne, InputError
from kg.curation.corrections.correction import CORRECTABLE_KINDS
from kg.demo.town import registry_rows
from tests.support.build import (
    BAKER,
    CARPENTER,
    ELECTRICIAN,
    ROOFER,
    built,
    edit,
    triples,
    values,
    write_csv,
    write_site,
)
from tests.support.enrich import read_csv, write_lines
from tests.support.registry import siren as nth_siren
from tests.support.registry import siret
from tests.support.town import Town

FIRMS = (CARPENTER, ROOFER, ELECTRICIAN, BAKER)
SECOND_SITE = "larrivet-charpentes.example"
NEW_VALUES = {
    "website": SECOND_SITE,
    "phone": "05 36 49 77 77",
    "email": "devis@atelier.example",
    "address": "21 rue des Gemmeurs, 33720 Landiras",
    "activity": "43.91B",
    "hours": "Mo 08:00-12:00",
}


@pytest.fixture
def town(loopback):
    town = Town(loopback)
    town.web.site(SECOND_SITE, {"/": "<h1>Larrivet</h1><p>Nous contacter. Tél. : 05 36 49 88 88</p>"})
    town.publish(ROOFER, "rival.example")
    return town


@pytest.fixture
def graph(town, tmp_path):
    """Two proven sites, a listed one and a listed one that is down; a listed address, and certificates."""
    rows = list(registry_rows(FIRMS))
    without_siret = {name: cell for name, cell in rows.pop().items() if name != "siret"} | {"siren": BAKER.siren}
    town.leads.rge.append({"siret": ROOFER.shops[0].siret, "domaine": "Fenêtres de toit"})
    town.web.site(BAKER.domain, 503)
    # With so many others, a change to these four patches the store, which is quicker than loading it.
    rows += [{"siret": siret(nth_siren(n), 1), "denominationUniteLegale": f"FIRM {n}"} for n in range(700, 740)]
    sources = ["rge", "wikidata", "osm"]
    graph = Enseigne(tmp_path / "workspace", jobs=1, service_retries=0, lead_sources=sources, **town.settings)
    graph.build(
        registry=[write_csv(tmp_path / "sirets.csv", rows), write_csv(tmp_path / "sirens.csv", [without_siret])],
        websites=write_csv(tmp_path / "sites.csv", ({"siren": f.siren, "site": f.domain} for f in FIRMS[2:])),
    )
    return graph


@pytest.fixture
def local(tmp_path):
    return built(tmp_path, (CARPENTER,), jobs=1)


def published(graph):
    texts = graph.snapshot.tables.read("texts")
    return triples(graph.snapshot), triples(graph.snapshot, personal=False), set(texts.iter_rows())


def facts_of(graph):
    rows = graph.snapshot.tables.read("facts").select("siren", "kind", "value", "basis").rows()
    return sorted(row for row in rows if row[1] in CORRECTABLE_KINDS)


def correct(graph, *rows, author="clerk"):
    table = (dict(zip(("siren", "action", "kind", "value"), row, strict=True)) for row in rows)
    graph.correct_from(write_csv(graph.root.parent / "batch.csv", table), author=author)


def test_every_kind_of_fact_is_rejected_and_restored_across_a_build(graph):
    before, facts = published(graph), facts_of(graph)
    assert {basis for *_, basis in facts} == {"observed", "listed", "certified"}
    subjects = sorted({fact[:3] for fact in facts})
    correct(graph, *((siren, "reject", kind, value) for siren, kind, value in subjects))
    graph.build()
    assert not facts_of(graph)
    correct(graph, *((siren, "restore", kind, value) for siren, kind, value in subjects))
    for publish in (graph.apply, graph.apply, graph.build):
        publish()
        assert published(graph) == before


@pytest.mark.parametrize("seed", range(2))
def test_random_corrections_are_undone_exactly(graph, seed):
    chance, facts = random.Random(seed), facts_of(graph)
    path = graph.workspace.decisions / "corrections.csv"
    history = []
    for rank in range(3):
        batch = [(s, chance.choice(["reject", "confirm"]), k, v) for s, k, v, _ in chance.sample(facts, 8)]
        batch += [(s, "reject", k, v) for s, k, v, _ in chance.sample([f for f in facts if f[1] == "website"], 1)]
        batch += [(chance.choice(FIRMS).siren, "add", *new) for new in chance.sample(sorted(NEW_VALUES.items()), 3)]
        # The first is a build, which fetches the added site; else a later one would bring news of its own.
        batch += [] if rank else [(BAKER.siren, "add", "website", SECOND_SITE)]
        chance.shuffle(batch)
        history.append((published(graph), path.read_bytes() if rank else None, batch))
        correct(graph, *batch, author=f"clerk {rank}")
        (chance.choice([graph.apply, graph.build]) if rank else graph.build)()
        assert published(graph) != history[-1][0]
    for before, content, batch in reversed(history):
        if chance.random() < 0.5:
            correct(graph, *((siren, "undo", kind, value) for siren, _, kind, value in reversed(batch)))
        elif content:
            path.write_bytes(content)
        else:
            path.unlink()
        chance.choice([graph.apply, graph.build])()
        assert published(graph) == before


def test_a_restored_site_takes_its_place_back_from_one_that_was_proven_meanwhile(town, graph):
    before = published(graph)
    town.leads.osm.append({"ref:FR:SIRET": ROOFER.shops[0].siret, "website": "rival.example"})
    correct(graph, (ROOFER.siren, "reject", "website", ROOFER.domain))
    graph.build()
    assert ["rival" in url for url in values(graph, ROOFER, "schema:url")] == [True]
    correct(graph, (ROOFER.siren, "restore", "website", ROOFER.domain))
    for publish in (graph.apply, graph.build):
        publish()
        assert published(graph) == before


def test_a_second_website_is_read_beside_the_first(graph):
    before = published(graph)[0]
    correct(graph, (CARPENTER.siren, "add", "website", SECOND_SITE))
    for publish in (graph.build, graph.apply):
        publish()
        assert before < published(graph)[0]
        assert values(graph, CARPENTER, "schema:telephone") == {"+33536490101", "+33536498888"}
    correct(graph, (CARPENTER.siren, "reject", "website", CARPENTER.domain))
    graph.apply()
    assert values(graph, CARPENTER, "schema:telephone") == {"+33536498888"}


def test_the_copies_that_a_release_kept_in_websites_csv_go_with_their_corrections(graph):
    before, decisions = published(graph), graph.workspace.decisions
    decisions.mkdir(exist_ok=True)
    pairs = f"{CARPENTER.siren},https://{SECOND_SITE}/", f"{ROOFER.siren},http://{ROOFER.domain}/"
    header = "siren,value,action,kind,author"
    write_lines(decisions / "corrections.csv", header, f"{pairs[0]},add,website,A", f"{pairs[1]},reject,website,A")
    own = f"{ROOFER.siren},https://other.example/,reject,"
    write_lines(decisions / "websites.csv", "siren,site,decision,date", f"{pairs[0]},pin,", f"{pairs[1]},reject,", own)
    graph.build()
    assert values(graph, CARPENTER, "schema:telephone") == {"+33536498888"}  # it was added as a replacement
    assert not values(graph, ROOFER, "schema:url")
    write_lines(decisions / "corrections.csv", header)
    graph.build()
    assert published(graph) == before
    assert own in (decisions / "websites.csv").read_text(encoding="utf-8")


def test_the_command_line_restores_a_site_however_it_was_rejected(local, cli):
    before = published(local)
    cli("websites", "reject", CARPENTER.siren, CARPENTER.domain, "-w", local.root)
    local.apply()
    assert not values(local, CARPENTER, "schema:telephone")
    cli("correct", CARPENTER.siren, "restore", "website", CARPENTER.domain, "-w", local.root)
    assert published(local) == before
    with pytest.raises(InputError, match="no rejection of the website"):
        correct(local, (CARPENTER.siren, "restore", "website", CARPENTER.domain))


def test_a_confirmation_does_not_bring_back_a_site_that_changed_hands(local, tmp_path):
    correct(local, (CARPENTER.siren, "confirm", "website", CARPENTER.domain))
    write_site(tmp_path / CARPENTER.domain, BAKER.pages())
    for publish in (partial(local.build, allow_shrink=True), local.apply):
        publish()
        assert not values(local, CARPENTER, "schema:url|schema:telephone")
        assert local.snapshot.tables.read("sites").filter(siren=CARPENTER.siren)["withheld"].item()


def test_what_was_added_to_the_file_by_hand_stays(demo_copy):
    graph, path = Enseigne(demo_copy.root), demo_copy.decisions / "corrections.csv"
    path.parent.mkdir(exist_ok=True)
    given = [["Ticket", "SIREN", "Décision", "Champ", "Valeur", "Auteur", "Coût"]]
    given += [["T-1; vu", CARPENTER.siren, "rejeter", "Téléphone", "05 36 49 01 01", "Zoé", "=2*3"]]
    with path.open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows(given)
    correct(graph, (BAKER.siren, "add", "hours", "=1+1"), (BAKER.siren, "add", "fax", "0536497777"))
    correct(graph, (BAKER.siren, "undo", "fax", "0536497777"))
    first, second = read_csv(path, ";")
    assert [list(first)[:7], list(first.values())[:7]] == given
    assert (second["Valeur"], second["Ticket"]) == ("'=1+1", "")


def test_a_table_given_twice_is_kept_once(demo_copy):
    for _ in range(2):
        correct(
            Enseigne(demo_copy.root), *((BAKER.siren, action, "phone", "0536497777") for action in ("add", "reject"))
        )
    assert len(read_csv(demo_copy.decisions / "corrections.csv")) == 2


def test_an_added_mailbox_is_personal_unless_it_is_a_roles(local):
    mailboxes = (f"{name}@{CARPENTER.domain}" for name in ("devis", "p.dumas"))
    correct(local, *((CARPENTER.siren, "add", "email", mailbox) for mailbox in mailboxes))
    local.apply()
    public = " ".join(triples(local.snapshot, personal=False))
    assert "devis@" in public and "dumas" not in public


def test_a_rejected_contact_leaves_quotations_and_snippets_in_any_spelling(local, tmp_path):
    spellings = ["05.36.49.01.01", "+33 (0)5 36 49 01 01", "0536490101", "05\u202f36\u202f49\u202f01\u202f01"]
    spellings += [
        "05 – 36 – 49 – 01 – 01",
        "05·36·49·01·01",
        f"Contact [at] {CARPENTER.domain.replace('.', ' (point) ')}",
    ]
    lines = "".join(f"<p>Pour une charpente neuve, voyez {each} ou le 05 36 49 66 66.</p>" for each in spellings)
    edit(tmp_path / CARPENTER.domain / "index.html", "</h1>", f"</h1>{lines}")
    local.build()
    before = published(local)

    def prose():
        tables = local.snapshot.tables
        texts = [*tables.read("texts")["text"], *tables.shown("facts", personal=True)["quote"].drop_nulls()]
        return " | ".join([*texts, str(local.search("charpente neuve voyez").hits[0])]).lower()

    subjects = [("phone", "0536490101"), ("email", f"contact@{CARPENTER.domain}")]
    assert all(" ".join(each.lower().split()) in " ".join(prose().split()) for each in spellings)
    correct(local, *((CARPENTER.siren, "reject", *subject) for subject in subjects))
    local.apply()
    digits = "".join(character for character in prose() if character.isdigit() or character == "|")
    assert "536490101" not in digits and "536496666" in digits
    assert "contact@" not in prose() and "contact [at]" not in prose()
    correct(local, *((CARPENTER.siren, "restore", *subject) for subject in subjects))
    local.apply()
    assert published(local) == before and "0536490101" in prose()
