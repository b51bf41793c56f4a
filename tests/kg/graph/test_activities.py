import polars as pl
import pytest

from kg.graph.activities import establishment_activities, establishment_facts
from kg.graph.tables import conformed
from ontologies.namespaces import expand
from ontologies.vocabulary import load_vocabulary

VOCABULARY = load_vocabulary()
HALL, SCHOOL, POOL, ROOFER, CARPENTER = "84.11Z", "85.20Z", "93.11Z", "43.91B", "43.91A"


def tables(firm, codes, seat="0", closed=()):
    """A firm's establishments are numbered from 0, and `seat` is the head office."""

    def coded(code):
        return {"siren": "1", "activity_code": code, "activity_scheme": "naf2025" if code == "43.41H" else "naf"}

    rows = [
        {"siret": str(rank), "head_office": str(rank) == seat, "active": rank not in closed, **coded(code)}
        for rank, code in enumerate(codes)
    ]
    firms = pl.DataFrame([coded(firm) | {"head_office": seat}])
    return conformed("establishments", pl.DataFrame(rows)), conformed("firms", firms)


def holders(concept, *arguments, **keywords):
    fact = {"siren": "1", "kind": "activity", "value": expand(concept if ":" in concept else f"naf:{concept}")}
    held = establishment_facts(conformed("facts", pl.DataFrame([fact])), *tables(*arguments, **keywords), VOCABULARY)
    return [int(siret) for siret in held["siret"]]


def test_an_establishment_takes_its_firms_code_only_if_it_has_none():
    found = establishment_activities(*tables(SCHOOL, [POOL, None])).sort("siret")
    assert found.select("concept", "own").rows() == [(expand(f"naf:{POOL}"), True), (expand(f"naf:{SCHOOL}"), False)]


def test_a_firms_code_that_is_only_the_commonest_of_several_passes_to_no_branch():
    for seat, coded in [(None, 3), ("0", 4)]:
        assert len(establishment_activities(*tables(SCHOOL, [SCHOOL, SCHOOL, POOL, None], seat))) == coded


@pytest.mark.parametrize(
    "shown, firm, codes, expected",
    [
        (POOL, HALL, [HALL, SCHOOL, POOL], [2]),
        (POOL, HALL, [HALL, SCHOOL, HALL, None], [0, 2, 3]),
        (ROOFER, CARPENTER, [CARPENTER, ROOFER, "68.20B"], [0, 1]),
        ("spec:zinguerie", "70.10Z", ["70.10Z", ROOFER], [1]),
        ("rome:F1619", "70.10Z", ["70.10Z", ROOFER], [1]),
        (ROOFER, "70.10Z", ["70.10Z", "43.41H"], [1]),
        (CARPENTER, ROOFER, ["70.10Z", "43.41H"], [0, 1]),
    ],
)
def test_what_a_site_shows_holds_for_the_branches_that_may_do_it(shown, firm, codes, expected):
    assert holders(shown, firm, codes) == expected


def test_a_closed_branch_takes_nothing_from_the_head_office():
    assert holders(POOL, HALL, [HALL, POOL], closed=[1]) == [0, 1]


def test_a_lone_branch_with_another_code_stands_for_its_firm_only_if_no_head_office_is_known():
    assert holders(ROOFER, CARPENTER, ["52.10B"], seat=None) == [0]
    assert holders(ROOFER, CARPENTER, ["52.10B"], seat="elsewhere") == []
