from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg import InputError
from kg.search.territory.criteria import Circle, created, legal_form, staff
from ontologies.codes.registry_labels import STAFF_RANGES


def passing(read, typed, values):
    return pl.DataFrame({"value": values}).filter(read(typed, "value").test)["value"].to_list()


@pytest.mark.parametrize(
    "wordings, bands",
    [
        (
            ["10-49", "10 à 49 salariés", "de 10 à 50", "10..49", "entre 10 et 49", "10 – 49", "10 to 49 employees"],
            "11 12",
        ),
        (["5000+", ">=5000", ">5000", ">4999", "plus de 5 000", "5,000 or more", "at least 5000"], "52 53"),
        (["<10", "<=9", "<=10", "moins de 10", "0-9", "up to 9", "9 ou moins"], "00 01 02 03"),
        (["0", "00", "sans salarié", "none", "no employees", "<1"], "00"),
        (["1-2", "1 ou 2 salariés", "01"], "01"),
        (["12", "20-49"], "12"),
    ],
)
def test_staff_is_read_as_people_write_it(wordings, bands):
    for typed in wordings:
        assert passing(staff, typed, [*STAFF_RANGES, "NN", None]) == bands.split(), typed


@pytest.mark.parametrize(
    "wordings, first, last",
    [
        (["2024", "en 2024", "2024-2024", "01/2024-12/2024"], "2024-01-01", "2024-12-31"),
        (["2020-2024", "2020..2024", "de 2020 à 2024", "between 2020 and 2024"], "2020-01-01", "2024-12-31"),
        (["02/2024", "2024-02", "2/2024", "2024-02-01..2024-02-29"], "2024-02-01", "2024-02-29"),
        (["01/02/2024", "2024-02-01", "1.2.2024", "le 01-02-2024"], "2024-02-01", "2024-02-01"),
        (["2024+", ">=2024", ">2023", "depuis 2024", "après 2023", "since 2024-01"], "2024-01-01", "2030-01-01"),
        (["<2024", "avant 2024", "jusqu’en 2023", "..2023", "until 31/12/2023"], "2010-01-01", "2023-12-31"),
    ],
)
def test_dates_are_read_as_people_write_them(wordings, first, last):
    days = pl.date_range(date(2010, 1, 1), date(2030, 1, 1), eager=True)
    for typed in wordings:
        kept = passing(created, typed, days)
        assert (str(kept[0]), str(kept[-1])) == (first, last), typed


def test_a_legal_form_takes_all_of_its_codes():
    assert passing(legal_form, "S.A.R.L., sci", ["5499", "5498", "5710", "6540", "1000", None]) == [
        "5499",
        "5498",
        "6540",
    ]


@pytest.mark.parametrize(
    "read, typed, cause",
    [
        (staff, "5-15", "cuts one.*3-5, 6-9, 10-19"),
        (staff, "15", "cuts one"),
        (staff, "10", "cuts one"),
        (staff, "50-9", "No number"),
        (staff, "<0", "No number"),
        (staff, "PME", "Write 10-49"),
        (created, "12/31/2024", "day/month/year"),
        (created, "2020-21", "does not exist"),
        (created, "01/02/24", "not a date"),
        (created, "2024-2020", "ends before"),
        (legal_form, "SARL,GmbH", "'GmbH' is not a legal form"),
    ],
)
def test_a_bad_value_names_its_fault(read, typed, cause):
    with pytest.raises(InputError, match=cause):
        read(typed, "value")


@given(st.lists(st.sampled_from(["0", "9", "10", "0000", "9999", "2024", "-", "/", "..", "+", "<", ">", " ", ","])))
def test_any_value_is_read_or_refused(parts):
    for read in (staff, created, legal_form):
        try:
            assert read("".join(parts), "value").reading
        except InputError as error:
            assert str(error).endswith(".")


@pytest.mark.parametrize("typed, km", [(2.5, 2.5), ("2,5", 2.5), ("10 KM", 10), ("500m", 0.5)])
def test_a_radius_may_have_a_unit(typed, km):
    assert Circle.parse("Nancy", typed).radius == km


@pytest.mark.parametrize(
    "near, radius, cause",
    [
        ("Nancy", None, "both"),
        ("", 5, "both"),
        ("Nancy", 0, "at most 1000"),
        ("Nancy", "5 miles", "like 10"),
        ("Nancy", "1,500 m", "like 10"),
        ("Pujols", 5, "several communes"),
        ("Meurthe-et-Moselle", 5, "from a commune"),
        ("91.5,6", 5, "not on the globe"),
    ],
)
def test_a_radius_that_cannot_be_honoured_is_refused(near, radius, cause):
    with pytest.raises(InputError, match=cause):
        Circle.parse(near, radius)
