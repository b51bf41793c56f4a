import gc
import json
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractors.site import SiteReader
from ontologies.vocabulary import load_vocabulary
from tests.support.webpages import page, read, values

HOME = (
    "<h1>Couvreur à Langon</h1>"
    "<p>Nous réalisons vos travaux de couverture et de zinguerie.</p><footer>05 36 49 12 34</footer>"
)


@pytest.fixture(scope="module")
def reader():
    return SiteReader(load_vocabulary())


def test_a_site_gives_contacts_and_concepts_despite_an_unreadable_page(reader):
    reading = reader.read([page(HOME, title="Toitures Vasseur"), page("<div>" * 600, "deep.html")])
    assert (reading.kind, values(reading.phones)) == ("company", ["+33536491234"])
    assert "43.91B" in [assertion.code for assertion in reading.assertions]
    assert [rejection.value for rejection in reading.rejections if rejection.kind == "page"] == ["deep.html"]
    assert json.loads(json.dumps(asdict(reading)))["towns"][0] == "33227"
    assert gc.isenabled()


def test_a_site_with_no_readable_page_says_so(reader):
    reading = reader.read([page("<div>" * 600)])
    assert (reading.kind, reading.kind_reason) == ("other", "no page could be read")


PIECES = (
    "<p>|</p>|<h2>|</h2>|<br>|<td>|<table>|<footer>|</footer>|<nav>|<b>|</b>|<a href='tel:0536491234'>|</a>|<a href=//[>"
    "|<a href=mailto:a@b.fr>|<i class=fa-fax>|<i data-cfemail=5a>|<p itemscope itemprop=address>| |12|rue|Haute|33210"
    "|Langon|05 36 49 12 34|Fax|Tél|SIRET|000 912 345|Hébergeur|Éditeur :|a@b.fr|lundi|9h-12h|©|(|,|İ|\u00ad|²|٣"
)
soup = st.lists(st.sampled_from(PIECES.split("|")), max_size=40).map("".join)


@given(soup, soup)
def test_any_markup_is_read_and_every_fact_has_a_quotation(first, second):
    reading = read(first + second, mentions_legales=second, autre=first)
    for fact in (*reading.phones, *reading.emails, *reading.identifiers, *reading.addresses, *reading.hours):
        assert fact.evidence.quote
        assert fact.reason
