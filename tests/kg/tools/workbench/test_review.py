import json

import pytest

from kg.core.settings import load_settings
from kg.core.tabular.writing import write_table
from kg.tools.workbench.effects import apply, preview
from kg.tools.workbench.review import queue_sheet, read_decisions, suggestion_sheet
from kg.tools.workbench.suggestions import suggest
from kg.vocabularies.decisions import DecisionStore
from kg.vocabularies.official.importing import import_vocabularies
from kg.vocabularies.recoding import pending_terms
from ontologies.editing.decisions import Decision
from ontologies.errors import InputError
from tests.support.vocab import FRAMING, OTHER_ANIMALS, ROOFING, both_editions, written
from tests.support.workbench import PLUMBER, SIRENS, bench_of

HEADER = "decision;phrase;concept;speciality;suggested_phrase;suggested_concept\n"
CLOSERS = Decision("accept", "pose de closoirs ventilés", ROOFING, "Ada")


def changes(effects):
    return {(each.change, each.siren, each.concept.code) for each in effects}


def test_a_preview_shows_what_applying_then_does_and_undoing_takes_back(town):
    store, settings = DecisionStore(town), load_settings(town.root)
    foreseen = preview(bench_of(town), CLOSERS).effects
    assert changes(foreseen) == {("gains", siren, "43.91B") for siren in [*SIRENS[:3], PLUMBER]}
    assert foreseen[0].quote == "Nous faisons aussi la pose de closoirs ventilés."
    assert not store.history()
    (recorded,) = store.record([CLOSERS])
    assert apply(town, settings).effects == foreseen
    store.undo(recorded.id, "Ada")
    assert changes(apply(town, settings).effects) == {("loses", each.siren, "43.91B") for each in foreseen}


def test_a_preview_shows_who_would_lose_a_concept(town):
    DecisionStore(town).record([Decision("accept", "closoirs", ROOFING, "Ada")])
    found = preview(bench_of(town), Decision("move", "closoirs", FRAMING, moved_from=ROOFING), most=2)
    assert (found.read, found.firms) == (2, 4)
    assert changes(found.effects) == {
        (*pair[:1], s, pair[1]) for s in SIRENS[:2] for pair in [("gains", "43.91A"), ("loses", "43.91B")]
    }


@pytest.mark.parametrize("name", ["review.csv", "review.xlsx"])
def test_a_sheet_comes_back_with_the_rows_that_were_decided(town, tmp_path, name):
    bench = bench_of(town)
    sheet = suggestion_sheet(suggest(bench, bench.concept("43.91B")))
    sheet[0, "decision"], sheet[2, "decision"] = "OUI", "non"
    write_table(tmp_path / name, sheet)
    assert read_decisions(bench, tmp_path / name, "Ada") == [
        Decision("accept", sheet[0, "phrase"], ROOFING, "Ada"),
        Decision("reject", sheet[2, "phrase"], ROOFING, "Ada"),
    ]


def test_changed_cells_make_an_edit_a_move_or_a_speciality(town, tmp_path):
    rows = "x;pose de zinc;naf:43.91B;;pose zinc;naf:43.91B\nx;solivage;4391a;;solivage;naf:43.91B\nSpécialité;lauze;43.91B;Toits de pierre;;"
    (path := tmp_path / "review.csv").write_bytes((HEADER + rows).encode("cp1252"))
    assert read_decisions(bench_of(town), path, "Ada") == [
        Decision("edit", "pose de zinc", ROOFING, "Ada", suggested="pose zinc"),
        Decision("move", "solivage", FRAMING, "Ada", moved_from=ROOFING),
        Decision("speciality", "lauze", ROOFING, "Ada", label="Toits de pierre"),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("peut-être;lauze;43.91B;;;", "not a decision"),
        ("oui;lauze;99.99X;;;", "names no concept"),
        ("oui;lauze;43.91;;;", "too broad"),
        ("oui;lauze;;;;", "needs a concept"),
        ("oui;;43.91B;;;", "at least one word"),
        ("non;Zinc;43.91B;;;", "row 2 decides otherwise"),
    ],
)
def test_a_faulty_row_is_named_and_refuses_the_sheet(town, tmp_path, row, message):
    path = written(tmp_path / "review.csv", f"{HEADER}oui;zinc;43.91B;;;\n{row}\n")
    with pytest.raises(InputError, match=f"row 3: .*{message}"):
        read_decisions(bench_of(town), path, "Ada")


def test_the_naf_2025_queue_is_settled_in_a_sheet_and_a_phrase_keeps_its_role(town, tmp_path):
    import_vocabularies(load_settings(town.root), both_editions(tmp_path / "editions"), town)
    DecisionStore(town).record([Decision("ambiguous", "rucher", OTHER_ANIMALS, "Ada")])
    sheet = queue_sheet(bench_of(town))
    sheet[sheet["concept"].index_of("naf2025:01.48G"), "decision"] = "oui"
    write_table(tmp_path / "queue.csv", sheet)
    (settled,) = DecisionStore(town).record(read_decisions(bench_of(town), tmp_path / "queue.csv", "Ada"))
    assert (len(sheet), settled.action) == (3, "ambiguous")
    assert not pending_terms(bench_of(town).vocabulary)


def test_the_commands_preview_record_and_apply(town, cli, tmp_path):
    def vocab(*arguments, ok=True):
        return cli("vocab", *arguments, "-w", town.root, ok=ok)

    assert "Eaux Pujolaises" in vocab("preview", "43.91B", CLOSERS.phrase).stdout
    vocab("decide", "accept", "96.02A", "lissage brésilien", "--author", "Ada")
    sheet = written(tmp_path / "review.csv", f"{HEADER}oui;lissage brésilien;96.02A;;;\nnon;balayage;96.02A;;;")
    assert vocab("review", "--from", sheet).stdout == "1 recorded, 1 reject; 1 already in force.\n"
    assert "may hold decisions" in vocab("review", "96.02A", "-o", sheet, ok=False).stderr
    rows = map(json.loads, vocab("apply", "--format", "jsonl").stdout.splitlines())
    assert {(row["change"], row["siren"]) for row in rows} == {("gains", siren) for siren in SIRENS[3:6]}
    assert "96.02A      3       0        1" in vocab("needs").stdout


def test_accents_typed_apart_make_the_same_decision():
    assert Decision("accept", "de\u0301moussage", ROOFING) == Decision("accept", "démoussage", ROOFING)
