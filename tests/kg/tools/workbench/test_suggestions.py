import json

import pytest

from kg.tools.workbench.mining import counting
from kg.tools.workbench.suggestions import TooFewSitesError, needs, suggest
from kg.tools.workbench.topics import Options, topics, weighted
from kg.vocabularies.decisions import DecisionStore
from ontologies.editing.decisions import Decision
from tests.support.vocab import FRAMING, ROOFING
from tests.support.workbench import FIRMS, bench_of, build_town


def suggested(workspace, code="43.91B", kind=None):
    bench = bench_of(workspace)
    return {each.phrase: each for each in suggest(bench, bench.concept(code), kind)}


def test_the_work_that_a_trades_sites_share_comes_first(town):
    assert set(list(suggested(town))[:3]) == {"démoussage de toiture", "pose de closoirs ventilés", "mise hors d'eau"}
    assert set(list(suggested(town, "9602a"))[:3]) == {"lissage brésilien", "balayage", "coupe homme"}


def test_variants_are_merged_with_their_counts_examples_and_concept(town):
    found = suggested(town)["démoussage de toiture"]
    assert (found.sites, found.occurrences, found.variants) == (3, 4, ["démoussage des toitures"])
    assert found.concept.iri == ROOFING
    assert "Démoussage des toitures" in [example.quote for example in found.examples]


@pytest.mark.parametrize("kind", ["activity", "product", "job"])
def test_menus_small_print_towns_names_and_denials_are_left_out(town, kind):
    text = " ".join(suggested(town, kind=kind))
    unwanted = "atelier hébergement devis langon bordeaux verdelais ciron brannens pradère ramonage"
    assert text and not [word for word in unwanted.split() if word in text]


def test_what_every_trade_says_scores_far_below_its_own_work(town):
    found = suggested(town)
    assert found["livraison de cadeaux"].other_sites == 4
    assert found["livraison de cadeaux"].score < found["démoussage de toiture"].score / 10


def test_a_workspace_of_one_trade_is_contrasted_with_french_at_large(tmp_path):
    found = suggested(build_town(tmp_path, FIRMS[:3]))
    assert next(iter(found)) == "démoussage de toiture"
    assert "pose de closoirs ventilés" in list(found)[:4]


def test_products_and_jobs_have_lists_of_their_own(town):
    assert {"ardoises naturelles", "closoirs ventilés"} <= set(list(suggested(town, kind="product"))[:3])
    assert next(iter(suggested(town, kind="job"))) == "couvreur zingueur"


def test_nothing_decided_is_suggested_again_until_it_is_undone(town):
    store = DecisionStore(town)
    rejected, *_ = store.record([
        Decision("reject", "démoussage des toitures", ROOFING, "Ada"),
        Decision("move", "pose de closoirs ventilés", FRAMING, "Ada", moved_from=ROOFING),
        Decision("speciality", "mise hors d'eau", ROOFING, "Ada"),
    ])  # fmt: skip
    assert not {"démoussage de toiture", "pose de closoirs ventilés", "mise hors d'eau"} & set(suggested(town))
    store.undo(rejected.id, "Ada")
    assert "démoussage de toiture" in suggested(town)


def test_with_the_lexicon_only_what_it_lacks_is_suggested(demo_workspace):
    found = suggested(demo_workspace)
    assert set(list(found)[:2]) == {"pose de closoirs ventilés", "mise hors d'eau"}
    assert "réfection de toiture" not in found
    assert next(iter(suggested(demo_workspace, "cpf:43.91.19").values())).concept.code == "43.91.19"


def test_fewer_than_three_sites_get_a_message(town):
    with pytest.raises(TooFewSitesError, match="at least 3 sites, and this workspace has 1"):
        suggested(town, "43.22A")


def test_a_full_table_drops_rare_phrases_and_keeps_shared_ones(town, monkeypatch):
    monkeypatch.setattr(counting, "MOST_PHRASES", 16)
    found = suggested(town)
    assert len(found) <= 16 and max(each.sites for each in found.values()) == 3


def test_activities_that_are_missed_and_can_be_mined_need_work_first(town):
    found = [(need.concept.code, need.sites, need.missed, need.minable) for need in needs(bench_of(town))]
    assert found == [("43.91B", 3, 3, True), ("96.02A", 3, 3, True), ("43.22A", 1, 1, False)]


def test_lda_obeys_its_options_and_its_seed(town):
    pytest.importorskip("lda", reason="lda has no wheel for this Python.")
    bench, options = bench_of(town), Options(n=2, nb_topics=2, nb_top_words=4, seed=7)
    found = topics(bench, bench.concept("43.91B"), options)
    assert found == topics(bench, bench.concept("43.91B"), options)
    assert sorted(each.topic for each in found) == [1] * 4 + [2] * 4
    assert max(len(each.phrase.split()) for each in found) <= 2


def test_tw_idf_counts_contexts_where_tf_idf_counts_repeats():
    page = ["a", "zinc", "", "", "", "a", "zinc", "", "", "", "b", "c", "d", "tuile"]
    rows = {
        w: next(weighted([page], {"zinc": 1, "tuile": 1}, Options(weighting=w), set())) for w in ("tf-idf", "tw-idf")
    }
    assert rows == {"tf-idf": {"zinc": 10, "tuile": 5}, "tw-idf": {"zinc": 4, "tuile": 10}}


def test_the_command_prints_json_lines_best_first(town, cli):
    lines = cli("vocab", "suggest", "43.91B", "--format", "jsonl", "--no-lexicon", "-w", town.root).stdout.splitlines()
    rows = list(map(json.loads, lines))
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    assert (rows[0]["code"], rows[0]["sites"], len(rows[0]["examples"])) == ("naf:43.91B", 3, 3)
