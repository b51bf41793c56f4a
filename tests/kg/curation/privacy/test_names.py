import pytest

from extractors.model import Page
from kg import InputError
from kg.curation.privacy.forgotten import Forgotten, as_kept
from kg.curation.privacy.names import kept_name, known_at


def forgetting(*values, kind="name"):
    return Forgotten.listing((kind, as_kept(kind, value)) for value in values)


HER = forgetting("Hélène Quémerais")


@pytest.mark.parametrize(
    "spelling",
    [
        *("Hélène Quémerais", "QUEMERAIS Helene", "quémerais, hélène", "He\u0301le\u0300ne\xa0Que\u0301merais"),
        *(
            "Hélène Marie Quémerais",
            "HELENE GWENOLA QUEMERAIS",
            "H. Quémerais",
            "H.QUEMERAIS",
            "Quémerais H",
            "Mme Quémerais",
            "Dr. quemerais",
        ),
        *("HeleneQuemerais", "hquemerais@mail.example", "quemerais.h@mail.example", "helenequemerais33@mail.example"),
    ],
)
def test_every_spelling_of_a_name_is_masked(spelling):
    assert HER.clean(f"Voir avec {spelling} pour un devis") == "Voir avec […] pour un devis"


@pytest.mark.parametrize("typed", ["QUEMERAIS Hélène", "quemerais, helene", "Mme Hélène Quémerais"])
def test_a_name_is_remembered_alike_however_it_is_typed_and_is_not_spelled_out(typed):
    assert as_kept("name", typed) == as_kept("name", "Hélène Quémerais")
    assert "emerais" not in as_kept("name", typed)


@pytest.mark.parametrize(
    "name, text",
    [
        ("Luc Boulanger", "Maître boulanger depuis 1990. Boulanger à Pau, l'boulanger."),
        ("Pierre Martin", "Jean-Pierre Martin, Pierre Martinez, Sophie Martin et le Garage Martin."),
        ("Pierre Martin", "Un mur de pierre. Martin ? pierre.martinez@mail.example, jeanpierremartin@mail.example"),
        ("Jean Moulin", "12 rue Jean Moulin, puis avenue Jean-Moulin"),
        ("Bruno Roche", "Poulet à la broche sur 10 m roche ; contact@roche.example"),
    ],
)
def test_namesakes_streets_and_everyday_words_stay(name, text):
    assert forgetting(name).clean(text) == text


def test_a_name_has_the_digest_that_workspaces_have_stored():
    assert kept_name("Lætitia Aït Lebœuf") == "sha256:*a3.7cb0d761a60f4968+*l7.ed94e950da3cc3f4+l8.9567d4378a886fee"


def test_half_a_name_goes_only_beside_the_whole():
    text = "Hélène Quémerais vous reçoit avec Paul Quémerais. Appelez vite, Hélène répond."
    assert HER.clean(text) == "[…] vous reçoit avec Paul Quémerais. Appelez vite, […] répond."
    assert HER.clean("Hélène répond.") == "Hélène répond."


@pytest.mark.parametrize("text", ["Jean-Yves Le Goaziou", "LE GOAZIOU JEAN YVES", "M. Le Goaziou", "Y. Le Goaziou"])
def test_compound_names_and_particles(text):
    assert "goaziou" not in forgetting("Jean-Yves Le Goaziou").clean(text).lower()


@pytest.mark.parametrize(
    "markup, left",
    [
        (b"<p>H&eacute;l&#232;ne&nbsp;Qu&#xE9;merais</p>", b"<p>M. Xxx&nbsp;</p>"),
        ("<p>Été : Hélène Quémerais</p>".encode("cp1252"), "<p>Été : M. Xxx </p>".encode("cp1252")),
        ("<b>Hélène</b> <i class='nom'>QUÉMERAIS</i>".encode(), b"<b>M. Xxx</b> <i class='nom'></i>"),
        (rb'{"name":"H\u00e9l\u00e8ne Qu\u00e9merais"}', b'{"name":"M. Xxx "}'),
        (b'<img src="/h%C3%A9l%C3%A8ne-qu%C3%A9merais.jpg">', b'<img src="/xxx-.jpg">'),
        (b'<a href="https://www.instagram.com/hquemerais/">', b'<a href="">'),
        (b'<a href="mailto:helene.quemerais@mail.example">', b'<a href="mailto:">'),
    ],
)
def test_a_page_loses_the_name_and_keeps_its_markup(markup, left):
    assert HER.scrub(markup) == left == HER.scrub(left)


def test_half_a_name_goes_from_the_persons_own_site_only():
    forgotten = forgetting(known_at(as_kept("name", "Luc Boulanger"), ["https://www.toits.example/"]))
    page = b"<p>Boulanger, depuis 1990. Voir avec Luc : luc@toits.example</p>"
    assert forgotten.scrub(page, "http://toits.example/a") == b"<p>M. Xxx, depuis 1990. Voir avec M. Xxx : </p>"
    assert forgotten.scrub(page, "https://pains.example/") == page


def test_the_firms_own_name_stays_on_its_pages():
    page = "<title>Quémerais, couvreur</title><h1>Quémerais</h1><p>Gérante : Hélène Quémerais</p>"
    assert HER.scrub(page.encode()).decode() == page.replace("Hélène Quémerais", "M. Xxx ")


def test_a_page_whose_address_spells_the_name_is_dropped():
    url = "https://toits.example/equipe/helene-quemerais.html"
    assert HER.scrub_page(Page(url, url, b"<p>Son parcours</p>", "")) is None


@pytest.mark.parametrize("gap", [" – ", "·", "&middot;", "_", "\u202f"])
def test_a_number_goes_whatever_parts_its_digits(gap):
    forgotten, written = forgetting("0536490101", kind="phone"), gap.join(["05", "36", "49", "01", "01"])
    assert "36" not in forgotten.clean(written) and b"36" not in forgotten.scrub(written.encode())


def test_a_page_in_utf_16_is_scrubbed_and_stays_so():
    page = "<p>Devis : Hélène Quémerais, à Metz</p>".encode("utf-16")
    left = HER.scrub(page).decode("utf-16")
    assert "Quémerais" not in left and left.endswith("à Metz</p>")


def test_one_profile_is_covered_in_every_spelling_and_alone():
    forgotten = forgetting("https://fr.linkedin.com/in/Ab-12/?trk=x", "social.example/@ab", kind="page")
    assert all(map(forgotten.covers, ["http://www.linkedin.com/in/ab-12", "https://social.example/@ab/posts/1"]))
    assert not any(map(forgotten.covers, ["https://www.linkedin.com/in/ab-123", "https://social.example/@abc"]))
    page = rb'"https:\/\/linkedin.com\/in\/ab-12" <a href="https://linkedin.com/company/ab">'
    assert forgotten.scrub(page) == b'"" <a href="https://linkedin.com/company/ab">'


@pytest.mark.parametrize("typed", ["Quémerais", "M. Quémerais", "toits-alpha", "toits alpha.fr", "000 900 01O"])
def test_what_is_not_a_whole_name_is_refused(typed):
    with pytest.raises(InputError):
        as_kept("name", typed)


@pytest.mark.parametrize(
    "name, charset", [("Anne Lecœur", "iso-8859-15"), ("Łucja Wałęsa", "iso-8859-2"), ("Hélène Roy", "macintosh")]
)
@pytest.mark.parametrize("header, meta", [("text/html; charset={}", ""), ("text/html", "<meta charset={}>")])
def test_a_name_goes_from_a_page_in_the_charset_that_it_declares(name, charset, header, meta):
    markup = meta.format(charset) + "<p>Été : {}</p>"
    page = Page("https://toits.example/", "", markup.format(name).encode(charset), "", header.format(charset))
    assert forgetting(name).scrub_page(page).body == markup.format("M. Xxx ").encode(charset)
