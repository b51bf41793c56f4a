import polars as pl
import pytest

from kg import Enseigne, InputError
from kg.core.tabular import read_table
from kg.core.tabular.writing import write_table
from kg.tools.enrich.answers import COLUMNS
from tests.support.build import BAKER, CARPENTER, ROOFER, values
from tests.support.enrich import write_lines
from tests.support.registry import siren

HEADER = "siren;website;website_ok;website_true;stratum;stratum_size;population"


@pytest.fixture
def graph(tmp_path):
    return Enseigne(tmp_path / "none")


@pytest.fixture
def sheet(tmp_path):
    """Each row is a website, its verdict and the true one; the first goes with 100 firms found, a blank with 1,000."""

    def write(*rows):
        lines = (
            f"{siren(rank)};{row};{'none-found;1 000' if row[0] == ';' else 'found-sure;100'};1100"
            for rank, row in enumerate(rows, 1)
        )
        return write_lines(tmp_path / "sheet.csv", HEADER, *lines)

    return write


def test_a_sample_is_seeded_stratified_and_leaves_out_what_was_not_sought(graph, tmp_path):
    statuses = ["found"] * 100 + ["none-found"] * 400 + ["robots"] * 4 + ["closed"] * 50
    rows = [
        {"siren": siren(rank), "status": status, "website_confidence": 0.95, "searched": "yes"}
        for rank, status in enumerate(statuses, 1)
    ]

    def drawn(rows, seed=1):
        table = pl.DataFrame(rows, schema=COLUMNS).select(pl.lit("mine").alias("own"), pl.all())
        write_table(tmp_path / "out.csv", table, ["Status", *COLUMNS])
        sample = graph.sample(tmp_path / "sheet.xlsx", enriched=tmp_path / "out.csv", size=32, seed=seed)
        assert sample.firms == {"found-sure": 100, "none-found": 400, "unreadable": 4}
        assert sample.drawn == {"found-sure": 10, "none-found": 20, "unreadable": 2}
        return read_table(tmp_path / "sheet.xlsx", ["siren"])["siren"].to_list()

    assert drawn(rows) == drawn(rows[::-1] + rows[:9]) != drawn(rows, seed=2)


def test_verdicts_are_read_as_people_write_them(graph, sheet):
    given = ["a.example;Oui;", "b.example;VRAI;", "c.example;;www.c.example", "d.example;;e.example"]
    score = graph.audit(sheet(*given, ";1;", ";ok.;aucun", ";;-", ";Manqué;")).scores["website"]
    assert (score.reviewed, score.precision.value) == (8, 0.75)
    assert score.recall.value == pytest.approx(75 / (100 + 250))


def test_unreadable_and_missing_verdicts_are_named_and_left_out(graph, sheet):
    audit = graph.audit(sheet("a.example;yes;", "b.example;bof;", "c.example;yes;d.example", "e.example;?;", ";;"))
    assert (audit.scores["website"].precision.value, audit.scores["website"].recall) == (1, None)
    for words in (
        "row 3, website_ok: 'bof'",
        "row 4, website_ok: 'yes' contradicts",
        "4 rows have no",
        "in none-found",
    ):
        assert words in str(audit)


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("yes", "", "no verdict yet"),
        (siren(2), siren(1), "row 3: this firm is already on row 2"),
        (";100;", ";;", "row 2: its stratum"),
        (";1100", ";1500", "lost every row of a stratum"),
        ("website;", "url;", "no column named website"),
    ],
)
def test_a_sheet_that_cannot_be_scored_says_why(graph, sheet, old, new, cause):
    path = sheet("a.example;yes;", ";yes;")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        graph.audit(path)


def test_a_review_is_never_overwritten(demo_workspace, sheet):
    with pytest.raises(InputError, match="already holds verdicts"):
        Enseigne(demo_workspace.root).sample(sheet("a.example;yes;"))


def test_verdicts_become_corrections_all_together_or_not_at_all(demo_copy, tmp_path):
    graph = Enseigne(demo_copy.root)
    assert graph.sample(tmp_path / "drawn.csv").drawn == {"found-sure": 36, "not-searched": 3}
    lines = [
        "siren;phone;phone_ok;phone_true;observed_naf;observed_naf_ok;stratum;stratum_size;population",
        f"{CARPENTER.siren};33536490101;non;05 36 49 77 77;43.91A;oui;found-sure;36;36",
        f"{ROOFER.siren};;;;43.91B;non;found-sure;36;36",
    ]
    with pytest.raises(InputError, match=r"row 4.*not a usable phone"):
        bad = write_lines(tmp_path / "bad.csv", *lines, f"{BAKER.siren};;non;12;;;found-sure;36;36")
        graph.audit(bad, correct_as="Test")
    assert not (demo_copy.decisions / "corrections.csv").exists()
    assert graph.audit(write_lines(tmp_path / "good.csv", *lines), correct_as="Test").corrections == 4
    graph.apply()
    assert values(graph, CARPENTER, "schema:telephone") == {"+33536497777"}
    assert "43.91B" not in values(graph, ROOFER, "ens:activity/skos:notation")
