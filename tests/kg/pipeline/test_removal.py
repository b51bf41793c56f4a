import gzip

import pytest

from kg import InputError
from kg.core.storage import SCRATCH
from kg.graph.snapshots import all_snapshots, pin
from kg.tools.forget import identify
from tests.support.build import CARPENTER, ELECTRICIAN, ROOFER, built, edit, files_holding, inputs, triples, values

MAILBOX = f"{CARPENTER.mailbox}@{CARPENTER.domain}"


@pytest.fixture
def graph(tmp_path):
    return built(tmp_path)


def test_a_mailbox_and_a_phone_leave_every_file_and_stay_out(graph, tmp_path):
    pin(graph.workspace, "before", graph.snapshot)
    graph.build()
    assert any(name.startswith("archive") for name in files_holding(graph.root, MAILBOX))
    removal = graph.forget(MAILBOX.upper(), "+33 5 36 49 01 01")
    assert (removal.facts, removal.archived_sites, len(all_snapshots(graph.workspace))) == (2, 1, 2)
    edit(tmp_path / CARPENTER.domain / "index.html", "1987", "1988")
    for _ in ("forgotten", "rebuilt"):
        for text in (MAILBOX, "536490101", "36 49 01 01"):
            assert files_holding(graph.root, text) == []
            assert not any(text in triple for triple in triples(graph.snapshot))
        assert values(graph, CARPENTER, "schema:email") == {f"contact@{CARPENTER.domain}"}
        graph.build()


def test_a_firm_and_a_domain_leave_and_stay_out(graph):
    graph.forget(CARPENTER.siren, f"https://www.{ROOFER.domain}/contact")
    assert files_holding(graph.root, "Larrivet") == []
    for _ in ("forgotten", "rebuilt"):
        assert not any(CARPENTER.siren in triple or ROOFER.domain in triple for triple in triples(graph.snapshot))
        assert not graph.search("Larrivet").hits
        assert values(graph, ROOFER, "rov:legalName") and values(graph, ELECTRICIAN, "schema:url")
        assert [path.name[17:] for path in graph.root.glob("archive/*/*.warc.gz")] == [f"{ELECTRICIAN.domain}.warc.gz"]
        graph.build()


def test_dumps_leave_out_personal_data_unless_the_operator_opts_in(graph, tmp_path):
    def dumped():
        return "".join(gzip.decompress(path.read_bytes()).decode() for path in graph.export(tmp_path / "dump"))

    public = dumped()
    assert f"contact@{CARPENTER.domain}" in public
    assert MAILBOX not in public and CARPENTER.manager not in public
    graph.export(tmp_path / "tables", "parquet")
    assert files_holding(tmp_path / "tables", MAILBOX) == files_holding(tmp_path / "tables", CARPENTER.manager) == []
    graph.settings.publish_personal = True
    assert MAILBOX in dumped() and CARPENTER.manager in dumped()


@pytest.mark.parametrize(
    "given, kind",
    [("000 900 019", "siren"), ("00090001900019", "siren"), ("05.36.49.01.01", "phone"), ("Café.example", "domain")],
)
def test_the_kind_of_a_value_is_recognised(given, kind):
    assert identify(given)[0] == kind


@pytest.mark.parametrize(
    "given", ["000900018", "000 900 O19", "Larrivet", "toits-alpha,fr", "www toits fr", "toits.fx", "", "12"]
)
def test_a_mistyped_value_forgets_nothing(given):
    with pytest.raises(InputError, match="not a valid"):
        identify(given)


def test_one_profile_goes_alone_and_leaves_its_network(graph):
    gone = ["https://social.example/@roofer-7", "https://www.facebook.com/larrivet.invented"]
    kept = ["https://social.example/@roofer-77", "https://www.facebook.com/electrician.invented"]
    for firm, profile in zip((ROOFER, CARPENTER, CARPENTER, ELECTRICIAN), gone + kept, strict=True):
        graph.correct(firm.siren, "add", "profile", profile, author="clerk")
    graph.apply()
    assert graph.forget(gone[0], "m.facebook.com/Larrivet.Invented/?ref=page").kinds == ["page"]
    assert files_holding(graph.workspace.decisions, "larrivet.invented") == ["corrections.csv"]
    for _ in ("forgotten", "rebuilt"):
        assert set(graph.snapshot.tables.read("facts").filter(kind="profile")["value"]) == set(kept)
        graph.build()


def test_a_site_with_no_name_is_known_by_its_address():
    assert identify("127.0.0.1:8080") == identify("127.0.0.1") == ("domain", "127.0.0.1")


def test_a_firm_takes_with_it_a_former_site_that_no_snapshot_remembers(tmp_path):
    graph = built(tmp_path, [CARPENTER, ROOFER], keep_snapshots=2)
    graph.build(**inputs(tmp_path, [ROOFER]))
    graph.build()
    assert files_holding(graph.root / "archive", "Larrivet")
    (graph.root / "archive" / f"killed{SCRATCH}").write_text("Larrivet", encoding="utf-8")
    graph.forget(CARPENTER.siren)
    assert files_holding(graph.root, "Larrivet") == []
    assert values(graph, ROOFER, "schema:telephone")
