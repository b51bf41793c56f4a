import pytest

from benchmarks import search_quality
from kg.graph.snapshots import DamagedSnapshotError
from kg.search.engine import search
from kg.search.request import SearchRequest
from tests.support.search import PAU, firm, numbers, snapshot_of, town


def contents(snapshot):
    return {path: path.read_bytes() for path in snapshot.index_path.rglob("*") if path.is_file()}


def test_a_patched_index_finds_what_a_fresh_one_does_and_leaves_its_source_alone(tmp_path, indexed):
    before = contents(indexed)
    firms = [firm(1, "LACOSTE", "10.71C", [PAU], "Brioches."), *town()[2:], firm(20, "NOUVEAUX TOITS", "43.91B")]
    patched = snapshot_of(tmp_path / "patched", firms, indexed, changed=[1, 2, 20])
    fresh = snapshot_of(tmp_path / "fresh", firms)
    for text in ("", "couvreur", "brioche à Pau", "zinguerie", "dupont"):
        found, expected = (search(snapshot, SearchRequest(text, limit=50)) for snapshot in (patched, fresh))
        assert (sorted(numbers(found)), found.facets) == (sorted(numbers(expected)), expected.facets)
    assert numbers(search(patched, SearchRequest("brioche")))[0] == 1
    assert numbers(search(indexed, SearchRequest("dupont"))) == [2]
    assert contents(indexed) == before


@pytest.mark.parametrize("firms", [[], [firm(1, "SEULE", towns=[])]])
def test_a_graph_with_no_firm_or_no_place_can_be_searched(tmp_path, firms):
    snapshot = snapshot_of(tmp_path, firms)
    assert search(snapshot, SearchRequest()).total == len(firms)
    assert search(snapshot, SearchRequest("couvreur près de Pau")).total == 0
    assert search(snapshot, SearchRequest(near="43.3,-0.37", filters={"town": ["Pau"]})).total == 0


def test_a_truncated_index_names_the_file_and_the_cure(tmp_path):
    snapshot = snapshot_of(tmp_path, town()[:1])
    next(snapshot.index_path.rglob("*.term")).write_bytes(b"cut")
    with pytest.raises(DamagedSnapshotError, match=r"\.term is missing or cut. Run `enseigne build`"):
        search(snapshot, SearchRequest("couvreur"))


def test_legal_notices_are_not_searched(tmp_path):
    one = firm(1, "A", text="Terrasses en pin.")
    one["texts"].append(one["texts"][0] | {"page": "https://a.example/mentions-legales/", "text": "Hébergeur"})
    snapshot = snapshot_of(tmp_path, [one])
    assert [search(snapshot, SearchRequest(text)).total for text in ("terrasse", "terre", "hébergeur")] == [1, 0, 0]


def test_on_real_sites_the_ranking_beats_the_registry_alone_and_plain_bm25(shared, tmp_path):
    scores = search_quality.measure(shared / "data", tmp_path)
    means = search_quality.means(scores)
    assert len(scores) >= 30
    assert means.pop("Enseigne") > max(means.values()) + 0.1
