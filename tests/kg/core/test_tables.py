import csv
import gzip
import io

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.core.tabular import delimited, read_sheet, read_table, stream_table
from ontologies.errors import InputError

KNOWN = {"siren": ["n° siren"], "name": ["dénomination*"]}
CLEAN = "siren,name\n000900019,Café de l'Été\n000900027,Bœuf à l'os\n"
ROWS = [("000900019", "Café de l'Été"), ("000900027", "Bœuf à l'os")]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "table"

    return save


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode("utf-8-sig"),
        "Export, 2026\nsiren\n\n" + CLEAN + ",\n\n",
        "sep=|\n" + CLEAN.replace(",", " | "),
        CLEAN.replace("siren,name", "N° SIREN ,DENOMINATION (2026)"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
    ids=["windows", "utf-16", "old mac", "title", "padded", "headers", "gzip"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved, content):
    assert read_table(saved(content), KNOWN).drop("row").rows() == ROWS


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Lisez-moi"])
    sheet = book.create_sheet()
    for row in [["Clients"], [], ["SIREN", "Note"], [35600000000048, "x"]]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx", KNOWN).rows() == [(4, "35600000000048", None)]


def test_a_repeated_header_is_pointed_out(saved, caplog):
    assert read_table(saved("siren,SIREN\n1,2\n,3\n"), KNOWN)["siren"].to_list() == ["1", "3"]
    assert "2 columns headed 'siren'" in caplog.text


def test_original_columns_and_cells_are_untouched(saved):
    sheet = read_sheet(saved('Note;SIREN;Note;\n a ; 1;"x;\ny";5" z\n'), KNOWN)
    assert (sheet.header, sheet.found) == (["Note", "SIREN", "Note", ""], {"siren"})
    assert sheet.cells.rows() == [(" a ", " 1", "x;\ny", '5" z')]
    assert sheet.table.rows() == [(2, "1", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n", "no column named siren. Its header reads: a, b"),
        ("siren,name\n1,Pin, fils\n", "row 2 has more cells than headers"),
        ('siren,name\n1,"Pin\n2,Chêne\n', "row 2: a quotation mark is never closed"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", "not a table"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut short"),
        (b"PAR1 and no more", "cut short"),
        (b"PK\x03\x04 and no more", "cut short"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_with_its_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content), KNOWN, ["siren"])


@given(st.lists(st.lists(st.text('aé,;"\n\\', max_size=4), min_size=2, max_size=2), max_size=12), st.integers(1, 40))
def test_batches_of_any_size_give_the_rows_that_were_written(tmp_path_factory, rows, size):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([["siren", "name"], *rows])
    path = tmp_path_factory.getbasetemp() / "batches.csv"
    path.write_bytes(text.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BATCH_CHARACTERS", size)
        table = pl.concat(stream_table(path, KNOWN))
    assert table.drop("fault").rows() == [(n, *(cell or None for cell in row)) for n, row in enumerate(rows, 2)]
