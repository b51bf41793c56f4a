from datetime import date

import openpyxl
import polars as pl
import pytest

from kg.core.tabular import read_table
from kg.core.tabular.writing import csv_bytes, write_table
from ontologies.errors import InputError

TEXTS = ["00090001000017", "01400", "+33536490000", "43.91", "=1+1", "@SUM(A1)", '-2+3;"x"', "Été\nchaud"]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_what_is_written_is_read_back(tmp_path, name):
    write_table(tmp_path / name, pl.DataFrame({"text": TEXTS, "tags": [["a", "b"]] * len(TEXTS)}))
    table = read_table(tmp_path / name, ["text", "tags"])
    assert (table["text"].to_list(), table["tags"][0]) == (TEXTS, "a | b")


def test_csv_suits_french_excel():
    table = pl.DataFrame({"cp": ["01400"], "score": [0.5], "=nom": ["=1+1"]})
    assert csv_bytes(table).decode() == '\ufeffcp;score;\'=nom\r\n"=""01400""";0,5;\'=1+1\r\n'


def test_plain_csv_keeps_codes_bare_and_the_users_columns_untouched():
    table = pl.DataFrame({"0": ["- à voir"], "1": ["+33536490000"], "2": ["=1+1"]})
    written = csv_bytes(table, ["a", "a", ""], excel=False, untouched=["0"])
    assert written.decode() == "a,a,\r\n- à voir,+33536490000,'=1+1\r\n"


def test_a_workbook_has_no_formula_and_real_numbers_and_dates(tmp_path):
    write_table(
        tmp_path / "out.xlsx", pl.DataFrame({"text": TEXTS, "score": 0.5, "day": date(2026, 1, 2), "none": None})
    )
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows(min_row=2, max_col=3))
    assert {tuple(cell.data_type for cell in row) for row in rows} == {("s", "n", "d")}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [("out.pdf", "a", ".xlsx or .csv"), ("out.xlsx", "a" * 40_000, "too long")],
    ids=["suffix", "cell"],
)
def test_what_cannot_be_written_whole_is_refused(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        write_table(tmp_path / name, pl.DataFrame({"text": [text]}))


def test_notes_are_text_on_a_second_sheet(tmp_path):
    write_table(tmp_path / "out.xlsx", pl.DataFrame({"text": ["a"]}), notes=["Coverage", "=1+1"])
    notes = openpyxl.load_workbook(tmp_path / "out.xlsx")["Notes"]["A"]
    assert [(cell.value, cell.data_type) for cell in notes] == [("Coverage", "s"), ("=1+1", "s")]
