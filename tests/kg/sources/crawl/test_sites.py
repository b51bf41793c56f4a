import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.core.urls import clean_url, domain_of, is_under, site_key, site_name, typed_url
from kg.sources.crawl.links import folder_of
from ontologies.errors import InputError


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        (" WWW.Dupont.example ", "https://www.dupont.example/"),
        ("http//dupont.example", "http://dupont.example/"),
        ("http://https://dupont.example/a", "https://dupont.example/a"),
        ("café-crème.example", "https://xn--caf-crme-60ag.example/"),
        ("http://me:secret@dupont.example:80/a b?utm_source=x&p=2#top", "http://dupont.example/a%20b?p=2"),
        ("127.0.0.1:8000/a", "http://127.0.0.1:8000/a"),
        ("contact@dupont.example", None),
        ("ftp://dupont.example", None),
        ("javascript:alert(1)", None),
        ("index.html", None),
        ("http://dupont.example:99999/", None),
        ("-", None),
    ],
)
def test_addresses_are_read_as_people_type_them(typed, url):
    assert typed_url(typed) == url


@given(st.text(max_size=30).map("http://".__add__) | st.text(max_size=30))
def test_a_cleaned_address_is_plain_ascii_and_stays_as_it_is(text):
    url = clean_url(text, "http://a.example/")
    assert url is None or (url.isascii() and url.isprintable() and clean_url(url) == url)


def test_spellings_of_one_site_share_a_key():
    assert (
        site_key("http://www.a.example/index.html") == site_key("https://a.example/") != site_key("https://a.example/b")
    )


def test_a_domain_gathers_its_subdomains_but_not_a_shared_hosts_customers():
    assert domain_of("https://shop.a.example/") == "a.example"
    assert domain_of("https://a.github.io/") != domain_of("https://b.github.io/")
    assert is_under("https://shop.a.example/", {"a.example"})
    assert not is_under("https://mega.example/", {"a.example"})


def test_a_folder_wins_over_a_domain_and_a_missing_one_is_named(tmp_path):
    (tmp_path / "a.example").mkdir()
    assert site_name("a.example", tmp_path) == str(tmp_path / "a.example")
    with pytest.raises(InputError, match="sites/b"):
        site_name("sites/b", tmp_path)


@pytest.mark.parametrize(
    ("path", "folder"),
    [("/fr/", "/"), ("/accueil", "/"), ("/a.html", "/"), ("/dupont", "/dupont/"), ("/view/a/index.html", "/view/a/")],
)
def test_a_site_lives_in_its_folder_unless_that_is_a_language_or_a_home_page(path, folder):
    assert folder_of(f"http://a.example{path}") == folder
