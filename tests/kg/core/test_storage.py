import pickle

import pytest

from kg.core.storage import Storage
from ontologies.errors import InputError


@pytest.mark.parametrize("scheme", ["", "memory://"])
def test_files_are_written_replaced_listed_and_deleted(tmp_path, scheme):
    storage = pickle.loads(pickle.dumps(Storage(f"{scheme}{tmp_path.as_posix()}")))
    for name, content in [("a/b/one", b"0"), ("a/b/one", b"11"), ("a/two", b"2"), ("other/three", b"3")]:
        storage.write(name, content)
    assert (storage.read("a/b/one"), storage.size("a/b/one")) == (b"11", 2)
    assert storage.list("a") == ["a/b/one", "a/two"]
    storage.delete("a/two")
    storage.delete("a/two")
    assert (storage.read("a/two"), storage.size("a/two"), storage.list("none")) == (None, None, [])


def test_what_a_killed_writer_left_is_hidden_and_can_be_swept(tmp_path):
    storage = Storage(str(tmp_path))
    storage.write("a/one", b"1")
    (tmp_path / "a" / "two.1234.part").write_bytes(b"half")
    assert storage.list("a") == ["a/one"]
    storage.sweep("a")
    assert [file.name for file in (tmp_path / "a").iterdir()] == ["one"]


def test_an_unknown_kind_of_storage_is_named():
    with pytest.raises(InputError, match="nowhere://x"):
        Storage("nowhere://x").read("a")
