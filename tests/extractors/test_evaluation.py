import json

import pytest

from extractors.evaluation import Label, read_labels, score
from extractors.model import Address, Contact, Evidence, Mention, SiteReading
from ontologies.errors import InputError

SEEN = Evidence("https://firm.example/", "", "", "test", 1.0)


def phones(*numbers):
    return SiteReading(fields={"phone": [Contact(f"+3353649000{number}", "own", SEEN) for number in numbers]})


def label(**fields):
    return Label.model_validate({"page": "index.html"} | fields)


def test_means_weigh_each_page_alike_and_pooled_figures_each_item():
    numbers = [f"05 36 49 00 0{number}" for number in range(4)]
    cases = [(label(phones=numbers[:3]), phones(0, 1, 2), ""), (label(phones=numbers[3:]), phones(9), "")]
    evaluation = score(cases)
    measure = evaluation.measures["own_phones"]
    assert (measure.pooled.f, measure.mean.precision, measure.mean.recall) == (0.75, 0.5, 0.5)
    assert [(m.wrong, m.missed) for m in evaluation.mistakes] == [(["+33536490009"], ["+33536490003"])]


def test_unlabelled_fields_and_unsure_items_are_not_scored():
    labelled = label(phones=["0536490000", {"value": "0536490001", "role": "unsure"}])
    measures = score([(labelled, phones(0, 1), "")]).measures
    assert list(measures) == ["own_phones"] and measures["own_phones"].pooled.f == 1


@pytest.mark.parametrize(("number", "street", "f"), [("3", "av. des Pins", 1), ("5", "avenue des Pins", 0)])
def test_an_address_may_be_abbreviated_but_not_renumbered(number, street, f):
    reading = SiteReading(addresses=[Address("", "own", SEEN, number=number, street=street, city="PAU")])
    labelled = label(addresses=[{"number": 3, "street": "avenue des Pins", "city": "Pau"}])
    assert score([(labelled, reading, "")]).measures["addresses"].pooled.f == f


def test_a_phrase_pairs_with_one_label_at_most():
    texts = ["pose de gouttières", "pose de gouttières zinc"]
    reading = SiteReading(mentions=[Mention(text, "naf", "43.91B", "", "home") for text in texts])
    figures = score([(label(activity_phrases=["Pose gouttière"]), reading, "home")]).measures["activity_phrases"].pooled
    assert (figures.precision, figures.recall) == (0.5, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_labels_are_read_as_people_save_them(tmp_path, encoding):
    path = tmp_path / "labels.jsonl"
    path.write_bytes('\r\n{"Site": "café", "NAF": ["4391b"]}\r\n\r\n'.encode(encoding))
    assert [(found.site, found.naf) for found in read_labels(path)] == [("café", ["43.91B"])]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "holds no label"),
        ([{"naf": []}], 'line 1: a label needs a "site" or a "page"'),
        ([{"site": "a", "naf": ["roofer"]}], "'roofer' is not a NAF code"),
        ([{"site": "a", "phones": ["none"]}], "not a phone number"),
        ([{"site": "a"}, {"site": "a"}], "line 2: a is labelled twice"),
        ([["a"]], "one whole JSON object"),
    ],
)
def test_bad_labels_are_named(tmp_path, rows, message):
    path = tmp_path / "labels.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_labels(path)
