import json

import pytest

from kg import Enseigne, InputError
from tests.support.build import ROOFER, write_site
from tests.support.web import Web, page


def test_sites_are_read_and_scored_with_no_workspace(tmp_path):
    write_site(tmp_path / "site", ROOFER.pages())
    label = {
        "site": "site",
        "phones": [{"value": "+33536490201", "role": "own"}, {"value": "+33536490000", "role": "own"}],
    }
    (tmp_path / "labels.jsonl").write_text(json.dumps(label))
    graph = Enseigne(tmp_path / "none")
    assert [found.reading.assertions[0].code for found in graph.extract(tmp_path / "site")] == ["43.91B"]
    assert graph.evaluate(tmp_path / "labels.jsonl").measures["own_phones"].pooled.recall == 0.5
    assert not graph.root.exists()


def test_phrases_are_suggested(demo_workspace):
    assert any("closoirs" in found.phrase for found in Enseigne(demo_workspace.root).suggest("43.91B"))


def test_pages_like_an_example_are_discovered(loopback, tmp_path):
    web = Web(loopback)
    bees = "<p>La ruche, les abeilles et le miel de l'apiculteur.</p>"
    other = web.site("miel.example", {"/": page("Miel", "<p>Nos abeilles font du miel dans chaque ruche.</p>")})
    example = web.site("ruche.example", {"/": page("Ruche", bees, [other])})
    assert [site.site for site in Enseigne(tmp_path, **web.settings).discover(example, max_pages=3).sites] == [
        "miel.example"
    ]


def test_bad_input_raises_an_error_that_names_it(tmp_path):
    with pytest.raises(InputError, match="Unknown setting: ofline"):
        Enseigne(tmp_path, ofline=True)
    with pytest.raises(InputError, match="holds no list"):
        Enseigne(tmp_path / "workspace").import_vocabularies(tmp_path)
