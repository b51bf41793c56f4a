import polars as pl
import pytest

from kg.sources.registry import Selection
from kg.sources.registry.cleaning.values import with_former_codes
from kg.sources.websites.firms import firms_of
from ontologies.errors import InputError
from tests.support.registry import siren

# Name, rev. 2 code, 2025 code.
TRADES = [
    ("ROOFER", "43.91B", "43.41H"),
    ("MASON", "43.99C", "43.91Y"),
    ("GARAGE", "45.20A", "95.31G"),
    ("PHARMACY", "47.73Z", "47.73Y"),
    ("MARKETPLACE", "47.91B", "47.92J"),
    ("HAIRDRESSER", "96.02A", "96.21G"),
    ("SOFTWARE", "62.01Z", "62.10Y"),
    ("BANK", "64.19Z", "64.19Y"),
]
LAYOUTS = {
    "rev. 2": lambda rank, old, new: {"code naf": old},
    "2025": lambda rank, old, new: {"code naf": new},
    "mixed": lambda rank, old, new: {"code naf": new if rank % 2 else old},
    "both": lambda rank, old, new: {"code naf": old, "code naf 2025": new},
}


def rows(layout, trades=TRADES):
    return [
        {"siren": siren(rank + 1), "nom": name, **LAYOUTS[layout](rank, *codes)}
        for rank, (name, *codes) in enumerate(trades)
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("asked", "names"),
    [
        ("43.91", "ROOFER"),
        ("naf2025:43.91", "MASON"),
        ("43.41", "ROOFER"),
        ("4341h", "ROOFER"),
        ("96.02A", "HAIRDRESSER"),
        ("45", "GARAGE"),
        ("NAF2025:95", "GARAGE"),
        ("47.73Z", "PHARMACY"),
        ("47", "MARKETPLACE PHARMACY"),
        ("naf2025:47", "MARKETPLACE PHARMACY"),
        ("K", "BANK"),
        ("naf2025:K", "SOFTWARE"),
    ],
)
def test_a_code_of_either_edition_selects_the_same_firms_from_any_file(load, layout, asked, names):
    assert sorted(load(rows(layout), naf=[asked]).firms["name"]) == names.split()


def test_a_record_with_both_codes_is_judged_in_the_edition_asked_for(load):
    file = rows("both", [("PHONES", "47.42Z", "47.40Y"), ("COMPUTERS", "47.41Z", "47.40Y"), TRADES[5]])
    assert load(file, naf=["47.42Z"]).firms["name"].to_list() == ["PHONES"]
    assert load(file, naf=["96.21H"]).firms.is_empty()


@pytest.mark.parametrize("given", ["43.41X", "naf2025:45", "naf2025:43.91B", "cpf:43", "naf:43.41", "W"])
def test_a_code_that_its_edition_lacks_is_refused(given):
    with pytest.raises(InputError, match="not a NAF code"):
        Selection(naf=[given]).check()


def test_a_firm_that_the_workspace_knew_stays_under_a_marginal_successor(load):
    trades = [("ONLINE PHARMACY", "47.73Z", "47.92J"), ("MARKETPLACE", "47.91B", "47.92J")]
    before = load(rows("rev. 2", trades))
    formerly = Selection(naf=["47.73Z"]).remembering(before.firms.lazy()).formerly
    assert load(rows("2025", trades), naf=["47.73Z"]).firms.is_empty()
    assert load(rows("2025", trades), naf=["47.73Z"], formerly=formerly).firms["name"].to_list() == ["ONLINE PHARMACY"]


def test_a_former_code_is_kept_until_the_firm_changes_its_trade(load):
    def rebuilt(before, code):
        return with_former_codes(load(rows("2025", [("PHONES", "", code)])).firms, before.lazy(), "siren")

    firms = load(rows("rev. 2", [("PHONES", "47.42Z", "")])).firms
    for code, former in [("47.40Y", "47.42Z"), ("47.40Y", "47.42Z"), ("47.92J", None), ("47.40Y", None)]:
        firms = rebuilt(firms, code)
        assert firms.select(pl.col("activity_code", "activity_former")).row(0) == (code, former)


def test_guessing_and_proof_see_a_recoded_firm_as_they_did(load):
    trades = [trade for trade in TRADES if trade[0] != "MARKETPLACE"]
    before, after = (load(rows(layout, trades)) for layout in ("rev. 2", "2025"))
    sirens = before.firms["siren"].to_list()
    assert [firm.activities[0] for firm in firms_of(after, sirens)] == [old for _, old, _ in trades]
    assert [firm.activities[0] for firm in firms_of(before, sirens)] == [old for _, old, _ in trades]
