import json
import subprocess
import sys

import pytest
import rdflib
from werkzeug import Response

from kg.core.settings import load_settings
from kg.pipeline.opening import open_workspace
from kg.tools.extract import evaluate, extract
from kg.vocabularies.current import edits_folder
from ontologies.namespaces import expand
from tests.support.concepts import codes, html

ROOFER = html(
    "Toitures Lalanne, couvreur à Pau",
    "Nous assurons la pose de gouttières et le calfatage.",
    "<footer>10 ter avenue des Pins, 64000 Pau. Tél. 05 36 49 00 00</footer>",
)


def site(folder, name="roofer", markup=ROOFER):
    (folder / name).mkdir()
    (folder / name / "index.html").write_text(markup, encoding="utf-8")
    return folder / name


def test_extract_prints_one_object_a_site_and_needs_no_workspace(cli, tmp_path):
    site(tmp_path)
    found = json.loads(cli("extract", "roofer/", "--format", "jsonl", cwd=tmp_path).stdout)
    address = {"number": "10 ter", "street": "avenue des Pins", "postcode": "64000", "city": "Pau", "role": "own"}
    assert (found["site"], found["kind"], found["phones"][0]["value"]) == ("roofer/", "company", "+33536490000")
    assert address.items() <= found["addresses"][0].items()
    assert [found[name][0]["code"] for name in ("activities", "products", "jobs")] == ["43.91B", "43.91.19", "F1619"]
    assert found["activities"][0]["naf2025"] == "43.41H"
    assert {"text": "pose de gouttières", "scheme": "naf", "code": "43.91B", "page": "index.html"} in found["mentions"]
    assert [path.name for path in tmp_path.iterdir()] == ["roofer"]


def test_turtle_holds_each_sites_facts_with_their_quotations(cli, tmp_path):
    sites = site(tmp_path), site(tmp_path, "baker", html("Boulangerie du Port"))
    graph = rdflib.Graph().parse(data=cli("extract", *sites, "--format", "turtle").stdout, format="turtle")
    activity, quote = rdflib.URIRef(expand("ens:activity")), rdflib.URIRef(expand("oa:exact"))
    assert len(set(graph.subjects(activity))) == 2
    assert (None, activity, rdflib.URIRef(expand("spec:zinguerie"))) in graph
    assert (None, quote, rdflib.Literal("Nous assurons la pose de gouttières et le calfatage.")) in graph


def test_a_workspaces_phrases_count_even_without_the_lexicon(cli, tmp_path):
    workspace = open_workspace(tmp_path / "workspace", create=True)
    edits_folder(workspace).mkdir(parents=True)
    statement = f'<{expand("naf:43.99A")}> <{expand("skos:altLabel")}> "calfatage"@fr .'
    (edits_folder(workspace) / "mine.ttl").write_text(statement, encoding="utf-8")
    found = json.loads(cli("extract", site(tmp_path), "-w", workspace.root, "--no-lexicon").stdout)
    assert [activity["code"] for activity in found["activities"]] == ["43.99A"]


def test_an_unreadable_site_fails_the_command_but_not_the_other_sites(cli, tmp_path):
    (tmp_path / "empty").mkdir()
    done = cli("extract", tmp_path / "empty", site(tmp_path), ok=False)
    assert "holds no web page" in done.stderr
    assert [json.loads(line)["kind"] for line in done.stdout.splitlines()] == [None, "company"]


def test_a_site_is_read_over_http(loopback):
    url = loopback(Response(ROOFER, mimetype="text/html"))
    (found,) = extract([url], None, load_settings(allow_private=True, crawl_delay=0))
    assert codes(found.reading) == ["43.91B"]


def test_several_processes_give_the_same_readings_in_the_same_order(tmp_path):
    trades = ["Couvreur", "Boulangerie", "Taxi", "Fleuriste"] * 2
    sites = [site(tmp_path, str(rank), html(f"{trade} à Pau")) for rank, trade in enumerate(trades)]
    alone, pooled = (list(extract(sites, None, load_settings(jobs=jobs))) for jobs in (1, 2))
    assert pooled == alone
    assert [codes(found.reading)[0] for found in pooled] == ["43.91B", "10.71C", "49.32Z", "47.76Z"] * 2


def test_evaluate_scores_labelled_pages_and_lists_the_errors(cli, tmp_path):
    site(tmp_path)
    labels = tmp_path / "labels.jsonl"
    label = {"site": "roofer", "page": "index.html", "phones": ["05 36 49 00 00", "05 36 49 00 01"], "naf": ["4391B"]}
    labels.write_text(json.dumps(label), encoding="utf-8")
    lines = [line.split() for line in cli("evaluate", labels, "--errors").stdout.splitlines()]
    assert ["own_phones", *["1.00", "0.50", "0.67"] * 2, "2"] in lines
    assert ["naf_top1", "1.00", "1"] in lines
    assert lines[0][-1] == "['+33536490001']"


def test_real_sites_meet_the_targets_and_the_reference_scorer_agrees(cli, shared, tmp_path):
    websites, output = shared / "data" / "websites", tmp_path / "output.jsonl"
    output.write_text(cli("extract", *filter(lambda path: path.is_dir(), websites.iterdir())).stdout, encoding="utf-8")
    scorer = [sys.executable, "-X", "utf8", shared / "tools" / "score_extraction.py", websites / "labels.jsonl"]
    reference = json.loads(subprocess.check_output([*scorer, output, "--json"]))
    evaluation = evaluate(websites / "labels.jsonl", None, load_settings())
    ours = {name: measure.pooled.f for name, measure in evaluation.measures.items()}
    assert ours | {name: rate.share for name, rate in evaluation.rates.items()} == pytest.approx(reference, abs=0.01)
    targets = {"naf_top1": 0.85, "naf_top3": 0.94, "naf": 0.7, "cpf": 0.55, "rome": 0.7, "activity_phrases": 0.7}
    assert {name: reference[name] for name, target in targets.items() if reference[name] < target} == {}
