import inspect
import os
import re
from importlib.metadata import packages_distributions

import polars as pl
import pytest

from kg.core import cache
from kg.core.cache import Cache, open_answers, per_user, rules, table_notes, table_stamp, trim_table
from kg.core.clock import instant
from kg.core.storage import Storage

ROWS = pl.DataFrame({"street": ["a", "b"]})
FILES = {
    "kg/stage.py": 'from extractors import rule\nfrom kg.core.settings import Settings\nALL = ["kg.added:KIND"]\n',
    "kg/added.py": "",
    "kg/page.py": 'WORDS = word_list("colours")\n',
    "kg/core/settings.py": "",
    "extractors/__init__.py": "",
    "extractors/rule.py": "def read():\n    from extractors.deep import (\n        WORDS,\n    )\n",
    "extractors/deep.py": 'WORDS = word_list("people/surnames")\nFOLDER = "data" / "fr"\n',
    "extractors/data/fr/people/surnames.txt": "roy\ndurand\n",
    "extractors/data/fr/colours.txt": "bleu\n",
}


def rules_of(folder, monkeypatch, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    monkeypatch.setattr(cache, "ROOT", folder)
    monkeypatch.setattr(cache, "_own_rules", inspect.unwrap(cache._own_rules))
    return rules.__wrapped__("kg.stage")


@pytest.mark.parametrize(
    "edited, counts",
    [
        ("kg/stage.py", True),
        ("kg/added.py", True),
        ("extractors/deep.py", True),
        ("extractors/data/fr/people/surnames.txt", True),
        ("extractors/data/fr/colours.txt", False),
        ("kg/page.py", False),
        ("kg/core/settings.py", False),
    ],
)
def test_rules_are_the_imported_modules_and_the_files_that_they_name(tmp_path, monkeypatch, edited, counts):
    before = rules_of(tmp_path, monkeypatch, FILES)
    assert (rules_of(tmp_path, monkeypatch, {edited: FILES[edited] + "# more\n"}) != before) == counts


def test_rules_are_the_same_in_another_folder_with_other_line_endings(tmp_path, monkeypatch):
    windows = {name: text.replace("\n", "\r\n") for name, text in FILES.items()}
    assert rules_of(tmp_path / "a", monkeypatch, FILES) == rules_of(tmp_path / "b", monkeypatch, windows)


def test_an_upgrade_of_an_imported_library_changes_the_rules_but_spares_answers_from_outside(tmp_path, monkeypatch):
    files = FILES | {"kg/added.py": "import json\nfrom stdnum.fr import siren\n", "kg/page.py": "import flask\n"}
    monkeypatch.setattr(cache, "rules", rules.__wrapped__)

    def keys(upgraded):
        monkeypatch.setattr(cache, "version", lambda name: "2" if name == upgraded else "1")
        return rules_of(tmp_path, monkeypatch, files), Cache.of("kg.stage"), Cache.of("kg.stage", since="2020")

    assert keys("flask") == keys(None)
    assert [old == new for old, new in zip(keys(None), keys("python-stdnum"), strict=True)] == [False, False, True]


def test_every_library_of_the_pipeline_has_its_version_found():
    texts = (path.read_text(encoding="utf-8") for path in cache.rule_files("kg.pipeline.run") if path.suffix == ".py")
    imported = {name for text in texts for name in re.findall(r"^ *(?:from|import) (\w+)", text, re.M)}
    libraries = (imported & packages_distributions().keys()) - {"kg", "extractors", "ontologies"}
    assert "phonenumbers" in libraries and libraries <= cache.library_versions("kg.pipeline.run").keys()


def test_an_entry_is_a_miss_under_another_key_when_too_old_and_when_cut(tmp_path):
    storage, table = Storage(str(tmp_path)), tmp_path / "table"
    Cache("key").write(storage, "bytes", b"two\nlines")
    Cache("key").write_table(table, ROWS, notes=[2])
    for hit in (Cache("key"), Cache()):
        assert hit.read(storage, "bytes") == b"two\nlines" and hit.read_table(table).equals(ROWS)
    assert table_notes(table) == [2]
    for miss in (Cache("other"), Cache("key", since=instant())):
        assert miss.read(storage, "bytes") is None and miss.read_table(table) is None
    for path in tmp_path.iterdir():
        os.truncate(path, path.stat().st_size - 3)
    assert Cache("key").read(storage, "bytes") is None and Cache("key").read_table(table) is None


def test_a_trimmed_table_keeps_its_age(tmp_path):
    Cache("key").write_table(table := tmp_path / "table", ROWS)
    stamp = table_stamp(table)
    trim_table(table, pl.col("street") == "a")
    assert (table_stamp(table), Cache("key").read_table(table).rows()) == (stamp, [("a",)])


def test_the_users_cache_makes_a_thing_once_and_stays_small(tmp_path):
    assert [per_user(tmp_path, "kind", Cache("key"), lambda made=made: made) for made in (b"", b"again")] == [b"", b""]
    for number in range(20):
        per_user(tmp_path, "kind", Cache(str(number)), bytes)
    assert len(list(tmp_path.glob("kind/*"))) == cache.KEPT_PER_USER
    (tmp_path / "file").touch()
    assert per_user(tmp_path / "file", "kind", Cache("key"), lambda: b"made") == b"made"


def test_old_answers_are_given_only_on_demand_and_a_damaged_file_has_none(tmp_path):
    path = tmp_path / "answers"
    with open_answers(path, instant()) as answers:
        answers.put("dns", {"a.example": True})
        assert answers.get("dns", "a.example")
    with open_answers(path, instant()) as answers:
        assert (answers.get("dns", "a.example"), answers.get("dns", "a.example", however_old=True)) == (None, True)
    os.truncate(path, path.stat().st_size // 2)
    with open_answers(path, "") as answers:
        assert answers.get("dns", "a.example") is None
