from dataclasses import replace
from datetime import UTC, datetime

import pytest
from werkzeug import Response
from werkzeug.utils import redirect

from extractors.model import Page
from kg.sources.crawl.stand_ins import Change, InnerPages, site_change
from tests.support import more_stand_ins
from tests.support.build import write_site
from tests.support.stand_ins import ADDRESS, BAD_DAYS, DOMAIN, NAME, PHONE, REDESIGNS, TAKEOVERS, framed, html, roofer

LONG_AGO = "2020-01-01T00:00:00Z"
EDITS = {
    "a new phone": roofer(phone="05 56 62 90 17")["/contact"],
    "no more phone": roofer(phone="")["/contact"],
    "a form in its place": framed(
        "Contact", "<h1>Contact</h1><form><textarea></textarea><p>Ce site est protégé par un captcha.</p></form>"
    ),
    "another heading": framed("Nous écrire", "<h1>Parlons-en</h1><p>Un seul numéro : 05 56 62 90 17</p>"),
    "no frame": html("Contact", "<h1>Nous contacter</h1><p>Téléphone : 05 56 62 90 17</p>"),
    "a move": html(NAME, f"<h1>Nous avons déménagé</h1><p>{NAME}, 6 rue Haute, 33720 Barsac</p>"),
    "removed, with a 200": framed("Oups", "<h1>Page introuvable</h1>"),
    "removed, and answered by the home page": roofer()["/"] + "<!-- 0.02 s -->",
}


def as_pages(site):
    return [Page(url := f"http://{DOMAIN}{path}", url, text.encode(), "") for path, text in site.items()]


def today():
    return datetime.now(UTC).date().isoformat()


def holds(archive, site, text):
    return any(text.encode() in page.body for page in archive.pages(site))


@pytest.fixture
def pages():
    return roofer()


@pytest.fixture
def site(web, pages, visit):
    visit(url := web.site(DOMAIN, pages))
    return url


@pytest.mark.parametrize("case", BAD_DAYS)
def test_a_stand_in_is_neither_the_site_nor_one_of_its_pages(case):
    home, *inner = known = as_pages(roofer())
    assert site_change(known, as_pages({"/": BAD_DAYS[case]})) is Change.STAND_IN
    assert site_change(known, [*as_pages({"/": BAD_DAYS[case]}), *inner]) is Change.STAND_IN
    assert all(InnerPages(home, home).stands_in(page, replace(page, body=BAD_DAYS[case].encode())) for page in inner)


def test_unusual_words_are_mistaken_only_where_a_page_gives_another_firms_address_or_siren():
    known, pages = as_pages(roofer()), more_stand_ins.BAD_DAYS
    passed = {case for case in pages if site_change(known, as_pages({"/": pages[case]})) is not Change.STAND_IN}
    assert passed <= {"agency's pause", "quota"}


@pytest.mark.parametrize("case", REDESIGNS)
def test_a_redesign_is_the_same_site(case):
    assert site_change(as_pages(roofer()), as_pages(REDESIGNS[case])) is Change.SAME_SITE


@pytest.mark.parametrize("case", TAKEOVERS)
def test_a_takeover_is_not_hidden_by_the_good_copy_and_does_not_hide_the_sites_return(case):
    ours, theirs = as_pages(roofer()), as_pages({"/": TAKEOVERS[case]})
    assert site_change(ours, theirs) is Change.OTHER_SITE and site_change(theirs, ours) is not Change.STAND_IN


@pytest.mark.parametrize("case", BAD_DAYS)
def test_a_stand_in_that_was_archived_gives_way_to_the_site(case):
    assert site_change(as_pages({"/": BAD_DAYS[case]}), as_pages(roofer())) is not Change.STAND_IN


@pytest.mark.parametrize("case", EDITS)
def test_an_edited_page_comes_through(case):
    home, _, contact, _ = as_pages(roofer())
    assert not InnerPages(home, home).stands_in(contact, replace(contact, body=EDITS[case].encode()))


@pytest.mark.parametrize("case", ["coy maintenance", "branded maintenance", "cookie wall", "suspended"])
def test_pages_of_few_words_are_protected_too(case):
    terse = {"/": html(NAME, f'<h1>{NAME}</h1><a href="/contact">Contact</a>'), "/contact": html("", f"<h1>Contact</h1><p>{ADDRESS}</p><p>{PHONE}</p>")}  # fmt: skip
    home, contact = known = as_pages(terse)
    assert site_change(known, as_pages({"/": BAD_DAYS[case]})) is Change.STAND_IN
    assert InnerPages(home, home).stands_in(contact, replace(contact, body=BAD_DAYS[case].encode()))


def answers(web):
    web.site("shield.example", {"/check": BAD_DAYS["challenge"]})
    web.site("closed.example", {"/robots.txt": "User-agent: *\nDisallow: /"})
    web.site("nuagix.example", {"/": BAD_DAYS["host"]})
    return [
        BAD_DAYS["php"],
        204,
        Response(BAD_DAYS["queue"], 202, content_type="text/html"),
        Response('{"error": "busy"}', content_type="application/json"),
        lambda request: redirect(request.url),
        *(redirect(f"http://{target}") for target in ("shield.example/check", "closed.example/", "nuagix.example/")),
        html("", "", '<meta http-equiv="refresh" content="0; url=http://closed.example/">'),
    ]


@pytest.mark.parametrize("path", ["/", "/contact"])
def test_the_good_copy_stands_with_a_date_and_the_site_recovers_by_itself(web, site, pages, visit, archive, path):
    first, good = archive.visit(site), pages[path]
    for answer in answers(web):
        pages[path] = answer
        bad = visit(site)
        assert (bad.stale_since, bad.digest, bad.url) == (today(), first.digest, first.url), answer
        pages[path] = good
        assert ((back := visit(site)).status, back.stale_since, back.digest) == ("read", None, first.digest)


def test_the_grace_runs_from_the_first_bad_day_whatever_the_next_ones_are(site, pages, visit, archive):
    pages["/"] = BAD_DAYS["maintenance"]
    archive.save(replace(visit(site), down_since=LONG_AGO))
    assert visit(site, resolve={}).stale_since == LONG_AGO[:10]
    pages["/"] = BAD_DAYS["php"]
    assert visit(site).stale_since is None and not holds(archive, site, PHONE)


def test_an_inner_page_has_its_own_grace_and_its_stand_in_is_never_read(site, pages, visit, archive):
    good, pages["/contact"] = pages["/contact"], html("Oups", "<p>Pour nous en parler : 09 72 41 88 35</p>")
    pages["/services"] = pages["/services"].replace("zinc", "cuivre")
    bad = visit(site)
    assert holds(archive, site, PHONE) and holds(archive, site, "cuivre")
    archive.save(replace(bad, kept=dict.fromkeys(bad.kept, LONG_AGO)))
    for _ in range(3):
        assert visit(site).stale_since is None and len(archive.pages(site)) == 3
    pages["/contact"] = good
    assert visit(site).doubted == [] and holds(archive, site, PHONE)


def test_a_hosts_page_is_not_read_as_an_inner_page_on_a_first_visit(web, pages, read):
    assert "/contact" not in read(web.site(DOMAIN, pages | {"/contact": BAD_DAYS["suspended by a named host"]}))


@pytest.mark.parametrize("answer", [404, redirect("/")])
def test_a_removed_page_goes_at_once(site, pages, visit, archive, answer):
    pages["/contact"] = answer
    assert visit(site).stale_since is None and not holds(archive, site, PHONE)


def test_no_page_of_the_old_site_is_mixed_with_the_new_owners(site, pages, visit, archive):
    pages.clear()
    pages.update({"/": TAKEOVERS["pizzeria"] + '<a href="/contact">Contact</a>', "/contact": 500})
    assert visit(site).stale_since is None and not holds(archive, site, ADDRESS)


def test_pages_that_only_a_sitemap_gives_outlive_its_bad_day(web, pages, visit):
    pages["/"] = pages["/"].replace('<a href="/contact">Contact</a>', "")
    pages["/sitemap.xml"] = f"<urlset><url><loc>http://{DOMAIN}/contact</loc></url></urlset>"
    first = visit(site := web.site(DOMAIN, pages))
    pages["/sitemap.xml"] = BAD_DAYS["challenge"]
    assert visit(site).digest == first.digest


@pytest.mark.parametrize("name", ["index.html", "contact.html"])
def test_a_mirror_that_copied_a_bad_day_is_stale_too(tmp_path, visit, name):
    write_site(tmp_path / DOMAIN, {f"{path[1:] or 'index'}.html": text for path, text in roofer().items()})
    first = visit(tmp_path / DOMAIN)
    write_site(tmp_path / DOMAIN, {name: BAD_DAYS["challenge"]})
    assert ((bad := visit(tmp_path / DOMAIN)).stale_since, bad.digest) == (today(), first.digest)
