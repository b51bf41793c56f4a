import random

import pytest

from kg.core.settings import Settings
from kg.sources.open_lists.afnic import fr_names, kept_names
from kg.sources.open_lists.name_index import NAMES, NameIndex, write_index
from kg.sources.websites.firms import Firm, Premises
from kg.sources.websites.guessing.registered import registered_hosts
from ontologies.errors import ServiceError
from tests.support.afnic import Afnic, zipped

ROOFER = Firm(legal_name="SARL KERBRIZOU", premises=(Premises(code="33227", town="LANGON"),), activities=("43.91B",))


@pytest.fixture
def afnic(loopback, tmp_path):
    return Afnic(loopback, tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_the_list_answers_for_the_names_that_afnic_registers(afnic, encoding):
    afnic.content = zipped(["toits.fr", "AB.fr", "club.asso.fr", "café.fr"], ["gone.fr", "toits.fr"], encoding=encoding)
    names = fr_names(Settings(**afnic.settings), 1)
    answers = {"toits.fr": True, "ab.fr": True, "club.asso.fr": True, "gone.fr": False, "toit.fr": False}
    answers |= {"zzz.fr": False, "toits.com": None, "gironde.cci.fr": None}
    assert {host: names.has(host) for host in answers} == answers


def test_a_village_uses_the_list_only_if_it_is_at_hand(afnic):
    settings = Settings(**afnic.settings | {"afnic_download_from": 2000})
    assert fr_names(settings, 200) is None and not afnic.asked
    fr_names(settings, 2000)
    assert fr_names(settings, 200).has("toits.fr") and len(afnic.asked) == 2


def test_an_edition_is_downloaded_once_and_replaced_by_the_next(afnic, tmp_path):
    settings, this_month, afnic.month = Settings(**afnic.settings), afnic.month, "202001"
    assert fr_names(settings, 1).has("toits.fr") and kept_names(settings) is None
    afnic.month, afnic.content = this_month, zipped(["zinc.fr"])
    assert [fr_names(settings, 1).has("toits.fr") for _ in range(2)] == [False, False]
    assert sum(path.endswith(".zip") for path in afnic.asked) == 2
    assert len(list(tmp_path.rglob(NAMES))) == 1 and not list(tmp_path.rglob("*.zip"))


def test_a_cut_index_is_made_again(afnic, tmp_path):
    fr_names(settings := Settings(**afnic.settings), 1)
    next(tmp_path.rglob(NAMES)).write_bytes(b"\nt")
    assert fr_names(settings, 1).has("toits.fr")


@pytest.mark.parametrize(
    "content",
    [b"<html>", zipped([]), zipped(["a.fr"])[:-9], zipped(["a.fr"], header="Nom de domaine;Date de retrait;Statut")],
    ids=["page", "empty", "cut", "other columns"],
)
def test_a_list_that_cannot_be_trusted_is_an_outage(afnic, content):
    afnic.content = content
    with pytest.raises(ServiceError):
        fr_names(Settings(**afnic.settings), 1)
    assert kept_names(Settings(**afnic.settings)) is None


def test_the_index_finds_what_a_scan_finds(tmp_path):
    rng = random.Random(1)
    names = {"".join(rng.choices("abz-9", k=rng.randint(1, 12))) for _ in range(3000)}
    write_index((name.encode() for name in names), tmp_path)
    index = NameIndex(tmp_path)
    for word in [
        *rng.sample(sorted(names), 200),
        min(names),
        max(names),
        *(f"{name}a" for name in sorted(names)[::40]),
    ]:
        assert (word in index) == (word in names)
        assert index.holding(word, 3000) == (sorted(name for name in names if word in name) if word[4:] else None)


def hosts_for(firm, afnic, names):
    afnic.content = zipped(names)
    return registered_hosts(firm, fr_names(Settings(**afnic.settings), 1), 5)


def test_a_rare_word_leads_to_names_that_no_guess_has(afnic):
    names = ["kerbrizou-zinguerie-du-sud.fr", "boulangerie-kerbrizou.fr", "kerbrizou29.fr", "toits.fr"]
    assert hosts_for(ROOFER, afnic, names) == names[:1]


def test_a_common_word_needs_the_firms_trade_or_place_beside_it(afnic):
    strangers = [f"kerbrizou-{word}.fr" for word in ("photo", "paul", "design", "immo", "voile")]
    own = ["ets-kerbrizou-toiture-gironde.fr", "kerbrizou.fr"]
    assert hosts_for(ROOFER, afnic, strangers + own) == own
