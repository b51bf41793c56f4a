import pytest
from selectolax.lexbor import LexborHTMLParser
from typer.testing import CliRunner

from kg.cli.commands import vocab
from kg.core.settings import Settings
from kg.curation.corrections.correction import Correction
from kg.search.engine import search
from kg.search.request import SearchRequest
from kg.search.territory.filters import parse_filter
from kg.sources.discovery.linkers import Linking
from kg.tools.workbench.bench import Bench
from kg.vocabularies.lookup import find_concepts, match_concepts
from ontologies.errors import InputError
from tests.support.endpoint import application

TOKEN = "a-token-for-the-tests"
# As typed; then the NAF subclass that it means.
TYPED = [
    ("couvreur", "43.91B"),
    ("couvreurs", "43.91B"),
    ("COUVREUSE", "43.91B"),
    ("coiffeuses", "96.02A"),
    ("electricienne", "43.21A"),
    ("charpentières", "43.91A"),
    ("43.91B", "43.91B"),
    ("4391b", "43.91B"),
    ("43 91 B", "43.91B"),
    ("naf:43.91b", "43.91B"),
    ("APE 4391B", "43.91B"),
    ("http://id.insee.fr/codes/nafr2/sousClasse/43.91B", "43.91B"),
]


@pytest.fixture(scope="module")
def bench(demo_workspace):
    return Bench.open(demo_workspace, Settings())


@pytest.fixture(scope="module")
def client(demo_workspace):
    with application(demo_workspace, edit=True, edit_token=TOKEN) as app:
        yield app.test_client()


@pytest.mark.parametrize(("typed", "code"), TYPED)
def test_every_entry_point_finds_the_same_concept(bench, client, typed, code):
    vocabulary, asked = bench.vocabulary, {"q": typed}
    iri = vocabulary.by_code("naf", code).iri
    assert parse_filter(typed, vocabulary).concepts[0] == iri
    assert bench.concept(typed).iri == iri
    assert Correction("552100554", "add", "activity", typed, "Ada").checked(vocabulary).value == iri
    assert search(bench.snapshot, SearchRequest(typed)).reading.themes[0].concepts[0].iri == iri
    assert Linking("embedded", "", bench.workspace, bench.settings).named(typed).iri == iri
    shown = CliRunner().invoke(vocab.group, ["show", typed, "-w", str(bench.workspace.root)])
    assert shown.output.startswith(f"NAF rév. 2 {code} ")
    browsed = LexborHTMLParser(client.get("/vocabularies", query_string=asked).text)
    assert code in browsed.css_first(".tree a").parent.text()
    offered = client.get("/workbench/concepts", query_string=asked, headers={"Authorization": f"Bearer {TOKEN}"})
    assert offered.json[0]["code"] == f"naf:{code}"


def test_strictness_goes_from_codes_to_phrases_to_words(bench):
    def found(text, strictness):
        return bool(match_concepts(text, bench.vocabulary, strictness=strictness))

    levels = ("code", "phrase", "words")
    assert [found("F", level) for level in levels] == [True, True, True]
    assert [found("couvreuses", level) for level in levels] == [False, True, True]
    assert [found("éléments travaux", level) for level in levels] == [False, False, True]
    assert not any(found(text, "words") for text in ("", "de la", "naf:", "cpf:43.91B"))


def test_the_order_of_words_counts_only_where_it_changes_the_meaning(bench):
    def meant(text):
        return {concept.iri for concept in find_concepts(text, bench.vocabulary)}

    assert meant("huile d'olive").isdisjoint(meant("olives à huile"))
    assert meant("toitures démoussage") == meant("démoussage de toiture")


def test_a_phrase_is_read_in_the_schemes_asked_for_and_a_slip_gets_advice(bench):
    assert [job.scheme for job in find_concepts("couvreuses", bench.vocabulary, ["rome"])] == ["rome"]
    with pytest.raises(InputError, match=r"Close ones: 43\.91B"):
        find_concepts("couvrer", bench.vocabulary)
