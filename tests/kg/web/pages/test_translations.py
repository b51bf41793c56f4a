import re
from urllib.parse import urlencode

import pytest

from kg.core import i18n
from kg.web.errors import explained
from kg.web.language import plural_forms
from tests.support.endpoint import RUNAWAY, application
from tests.support.pages import read, texts

FRENCH = {"Accept-Language": "fr"}
POLISH = """
msgid ""
msgstr ""
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);\\n"
"Content-Type: text/plain; charset=utf-8\\n"

msgid "%(num)s establishment"
msgid_plural "%(num)s establishments"
msgstr[0] "%(num)s firma"
msgstr[1] "%(num)s firmy"
msgstr[2] "%(num)s firm (pl)"

msgid "Nothing is at this address."
msgstr "Nic tu nie ma."
"""


def sparql(query):
    return "/sparql?" + urlencode({"query": query})


@pytest.mark.parametrize(
    ("path", "status", "french", "english"),
    [
        ("/nowhere", 404, "Il n’y a rien à cette adresse.", "Nothing is at this address."),
        ("/search?q=a&radius=5000", 400, "de 1 000 km au plus", "at most 1,000 km"),
        ("/search?q=a&near=Zzyzxq", 400, "'Zzyzxq' n’est pas un lieu connu", "'Zzyzxq' is not a known place"),
        ("/sign-in", 403, "La modification est désactivée", "Editing is off"),
        ("/sparql?example=none", 404, "Aucun exemple ne s’appelle none", "no example called none"),
        (sparql("DROP ALL"), 403, "en lecture seule", "read-only"),
        (sparql("SELECT * { ?s nope:p ?o }"), 400, "colonne 15 : le préfixe nope:", "column 15: the prefix nope:"),
        (sparql("SELECT * WHERE"), 400, "il faudrait ici", "expected"),
        (sparql("SELECT ?o { ?s ?p ?o } GROUP BY ?s"), 400, "ni groupée ni liée", ": The SELECT contains a variable"),
        (sparql("ASK { FILTER (<a:f>(1)) }"), 400, "pas prise en charge", "is not supported"),
    ],
)
def test_an_error_is_in_the_language_of_its_page(app, path, status, french, english):
    for lang, wanted in {"fr": french, "en": english}.items():
        response = app.test_client().get(path, headers={"Accept": "text/html,*/*;q=0.8", "Accept-Language": lang})
        shown = re.search(r'class="notice error".*?</p', response.text, re.DOTALL)[0].replace("&#39;", "'")
        assert response.status_code == status
        assert wanted in " ".join(shown.split())


def test_a_program_that_names_no_language_gets_english_errors(app):
    client = app.test_client()
    assert client.get(sparql("DROP ALL")).text.startswith("This endpoint is read-only")
    assert client.get(sparql("DROP ALL"), headers={"Accept-Language": "*"}).text.startswith("This endpoint")
    assert client.get(sparql("DROP ALL"), headers=FRENCH).text.startswith("Ce point d’accès")
    assert client.get("/search?format=json&radius=x&lang=fr").json["error"].startswith("Le paramètre radius")


def test_a_limit_is_told_in_french(workspace):
    with application(workspace, query_timeout=0.2) as app:
        assert "limite de temps de 0,2 s" in app.test_client().get(sparql(RUNAWAY), headers=FRENCH).text


def test_text_that_is_no_message_is_introduced_in_french():
    assert explained("100% odd", "fr") == "L’opération a échoué. Détail technique : 100% odd"
    assert explained("100% odd", "en") == "100% odd"


def test_markup_and_placeholders_in_a_value_stay_text(app):
    typed = "<b id=x>%(name)s {0} 5%</b>"
    tree = read(app, "/sparql?" + urlencode({"example": typed}), 404, **FRENCH)
    assert typed in texts(tree, ".notice.error")[0]
    assert not tree.css("#x")


def test_zero_is_singular_in_french_only(app):
    assert texts(read(app, "/vocabularies?q=xyzzyq", **FRENCH), "main h2") == ["0 concept"]
    assert texts(read(app, "/vocabularies?q=xyzzyq"), "main h2") == ["0 concepts"]


@pytest.fixture
def polish(tmp_path, monkeypatch):
    (folder := tmp_path / "pl" / "LC_MESSAGES").mkdir(parents=True)
    (folder / "messages.po").write_text(POLISH, encoding="utf-8")
    monkeypatch.setattr(i18n, "LOCALES", tmp_path)
    caches = (i18n.catalogues, i18n.languages, i18n.translations)
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


def test_a_third_language_is_one_more_file(workspace, polish):
    with application(workspace) as app:
        assert texts(read(app, "/"), "a[hreflang=pl]") == ["Polski"]
        assert texts(read(app, "/search?activity=10.71C&lang=pl"), "h1") == ["25 firm (pl)"]
        assert texts(read(app, "/nowhere?lang=pl", 404), ".notice.error") == ["Nic tu nie ma."]
        with app.test_request_context("/?lang=pl"):
            forms = plural_forms("%(num)s establishment", "%(num)s establishments")
        assert forms == {"one": "%(num)s firma", "few": "%(num)s firmy", "many": "%(num)s firm (pl)"}
