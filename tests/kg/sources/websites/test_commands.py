import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.websites import hosts_guessed, pairs_checked
from kg.core.settings import Settings
from kg.core.urls import host_of, typed_url
from kg.curation.corrections.site_pins import Decisions
from kg.sources.websites.firms import Firm, Premises
from kg.sources.websites.guessing import guess_hosts
from kg.sources.websites.tables import check_table
from tests.support.web import page


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize(
    ("name", "naf", "host"),
    [
        ("SARL LABORDE", "43.91B", "laborde-couverture.fr"),
        ("ETS LABORDE", "45.20A", "garage-laborde.com"),
        ("JEAN LABORDE", "69.10Z", "laborde-avocat.fr"),
        ("JEAN LABORDE", "43.22A", "laborde-plomberie.fr"),
        ("LABORDE ÉLECTRICITÉ", "43.21A", "labordeelectricite33.fr"),
        ("BOULANGERIE DU CIRON", "10.71C", "boulangerie-du-ciron.fr"),
        ("L'ATELIER D'ÉLISE", "47.76Z", "latelierdelise.com"),
        ("PHARMACIE LABORDE", "47.73Z", "pharmacie-langon.fr"),
        ("J.M.B. TRANSPORTS", "49.41A", "transports-jmb.fr"),
        ("SOCIETE GIRONDINE DE TOLERIE FINE", "25.50B", "sgtf.fr"),
    ],
)
def test_guesses_serve_every_trade(name, naf, host):
    assert host in guess_hosts(
        Firm(legal_name=name, premises=(Premises(postcode="33210", town="LANGON"),), activities=(naf,))
    )


@given(st.text(max_size=40) | st.lists(st.sampled_from(["le", "de", "d", "hotel", "sarl", "pau", "2"])).map(" ".join))
def test_any_name_gives_distinct_valid_hosts(name):
    hosts = guess_hosts(Firm(legal_name=name, premises=(Premises(town="Pau"),), activities=("55.10Z",)))
    assert len(set(hosts)) == len(hosts) <= 30 and all(host_of(typed_url(f"http://{host}")) == host for host in hosts)


def test_the_true_host_of_rated_lodgings_is_often_guessed(shared):
    guessed = hosts_guessed(shared / "data/reference/websites/hebergements_classes.csv.gz")
    assert sum(guessed) / len(guessed) >= 0.55


def test_real_pairs_are_told_apart(shared):
    precision, recall = pairs_checked(shared / "data/websites/pairs.csv", "evidence")
    assert precision >= 0.98 and recall >= 0.92


def test_guess_answers_row_for_row(cli, tmp_path):
    (path := tmp_path / "firms.csv").write_text("Nom;Ville\nLaborde;Pau\n;Pau\n", encoding="utf-8")
    named, nameless = lines(cli("websites", "guess", path, "--format", "jsonl"))
    assert {"laborde.fr", "laborde64.fr"} <= set(named["candidates"]) and nameless["candidates"] == []
    assert "no column named site" in cli("websites", "check", path, ok=False).stderr


def test_check_answers_row_for_row_even_where_it_cannot_judge(cli, web, tmp_path):
    home = page("Laborde", "<footer>Laborde, 1 rue des Pins, 64000 Pau</footer>")
    (tmp_path / "a.html").write_text(home, encoding="utf-8")
    rows = [
        "Laborde,Pau,a.html",
        f"Laborde,Lille,{web.site('a.example', {'/': home})}",
        "Laborde,Pau,gone/b",
        "Laborde,Pau,",
    ]
    (path := tmp_path / "pairs.csv").write_text("\n".join(["legal_name,town,site", *rows]), encoding="utf-8")
    answers = lines(cli("websites", "check", path, "--format", "jsonl", **web.environment))
    assert [answer["accepted"] for answer in answers] == [True, False, False, False]
    assert "somewhere else" in str(answers[1]["reasons"]) and "gone/b" in answers[2]["reasons"][0]
    assert check_table(path, Settings(**web.settings, proof="paper"))[1]["accepted"]


def test_pin_and_reject_are_kept_in_a_plain_file(cli, workspace):
    cli("websites", "pin", "000 912 345", "a.example", "-w", workspace.root)
    cli("websites", "reject", "00091234500011", "http://b.example", "-w", workspace.root)
    assert Decisions.of(workspace) == Decisions(
        {"000912345": "https://a.example/"}, {"000912345": ["http://b.example/"]}
    )
    assert "neither a SIREN" in cli("websites", "pin", "12", "a.example", "-w", workspace.root, ok=False).stderr
