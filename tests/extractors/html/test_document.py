# One case a line, however long.
from dataclasses import replace

import pytest

from extractors.html.document import parse
from extractors.html.limits import MAX_BYTES, UnreadablePageError
from extractors.site import parse_pages
from tests.support.webpages import lines, page, read


def test_lines_are_those_a_browser_shows():
    body = "<h1><b>B</b>ois <div>massif</div></h1><p>Un\n  deux<br>1<sup>er</sup> é\u00adtage</p><script>x</script><!-- y -->"
    assert lines(body) == ["Bois", "massif", "Un deux", "1er étage"]


def test_a_line_knows_its_tag_zone_and_heading():
    document = parse(
        page(
            '<nav><a href="/">Accueil</a></nav><div class="has-sidebar"><h2>Escaliers</h2><p>En chêne</p>'
            '<div class="card-footer">Prix</div></div><div id="cookie-notice">OK</div><div class="site-footer">Fin</div>'
        )
    )
    assert [(block.tag, block.zone, block.heading, block.linked) for block in document.blocks] == [
        ("nav", "nav", "", True),
        ("h2", "main", "", False),
        ("p", "main", "Escaliers", False),
        ("div", "main", "Escaliers", False),
        ("div", "cookie", "", False),
        ("div", "footer", "", False),
    ]


def test_a_page_wrapped_in_a_form_is_still_main_text():
    assert parse(page("<form><p>Escaliers</p></form>")).blocks[0].zone == "main"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("declared", ["", '<meta charset="utf-8">', '<meta charset="iso-8859-1">'])
def test_the_text_is_the_same_however_the_page_was_saved(encoding, declared):
    assert lines(f"{declared}<p>L’œuvre à Béziers, très sûr</p>".encode(encoding)) == ["L’œuvre à Béziers, très sûr"]


@pytest.mark.parametrize(
    ("header", "meta", "encoding"),
    [
        ("text/html; charset=ISO-8859-15", "", "iso-8859-15"),
        ('text/html;charset="iso-8859-15"', '<meta charset="windows-1252">', "iso-8859-15"),
        ("text/html", '<meta http-equiv="Content-Type" content="text/html; charset=iso-8859-15">', "iso-8859-15"),
        ("text/html; charset=iso-8859-15", "", "utf-8"),
        ("text/html; charset=iso-8859-1", "", "cp1252"),
        ("text/html; charset=utf-16", "", "cp1252"),
        ("text/html; charset=no-such", "", "cp1252"),
    ],
)
def test_a_page_that_is_not_in_utf8_is_read_in_its_declared_charset(header, meta, encoding):
    served = replace(page(f"{meta}<p>Maître d'œuvre 10 €</p>".encode(encoding)), content_type=header)
    assert [block.text for block in parse(served).blocks] == ["Maître d'œuvre 10 €"]


def test_ligatures_shift_neither_what_is_found_nor_its_quotation():
    line = "Œuvres de bœuf et d'œufs, 3 rue du Sacré-Cœur, 54500 Vandœuvre-lès-Nancy. Tél. 03 83 55 12 34"
    reading = read(f"<p>Cœur, sœur, vœu</p><p>{line}</p><p>Fin</p>")
    assert [(phone.value, phone.evidence.quote) for phone in reading.phones] == [("+33383551234", line)]
    assert [(address.evidence.quote, address.city) for address in reading.addresses] == [(line, "Vandœuvre-lès-Nancy")]


@pytest.mark.parametrize(
    ("name", "title", "role"),
    [
        ("mentions_legales.php", "", "legal"),
        ("fr/cgv/index.html", "", "legal"),
        ("?page_id=7", "Politique de confidentialité", "legal"),
        ("nous-trouver/", "", "contact"),
        ("lentilles-de-contact.html", "", "other"),
        ("medecine-legale.html", "", "other"),
    ],
)
def test_a_pages_role_comes_from_its_name_or_title(name, title, role):
    assert parse(page("", name, title)).role == role


def test_a_footer_met_before_gives_its_lines_again_but_not_its_links():
    footer = '<footer><p>Atelier</p><a href="tel:0536491234">Appeler</a></footer>'
    pages = [page(f"<p>Un</p>{footer}"), page(f"<p>Deux</p><p>Trois</p>{footer}", "b.html")]
    shared, alone = parse_pages(pages)[0][1], parse(pages[1])
    assert [block.text for block in shared.blocks] == [block.text for block in alone.blocks]
    assert (len(alone.links), shared.links) == (1, [])


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b" " * (MAX_BYTES + 1), "over the limit"),
        ("<div>" * 600, "nested"),
        ("<a href=x><span>" * 2 + "<nav><ul><li>" * 400, "nested"),
        ("<div>" * 200_000, "nested"),
        ("<span><div></span>" * 50_000, "nested"),
        ("".join(f"<p><b id={n}>x</p>" for n in range(20_000)), "nested"),
        ("<p " + " ".join(f"a{n}" for n in range(50_000)) + ">", "attributes"),
    ],
    ids=["size", "depth", "lists", "great depth", "ignored end tags", "reopened formatting", "attributes"],
)
def test_a_page_past_a_limit_is_refused_with_the_reason(body, reason):
    with pytest.raises(UnreadablePageError, match=reason):
        parse(page(body))


@pytest.mark.parametrize(
    "row", ["<tr><td><font size=2>x<td>y", "<li>x", "<p><font face=Arial>x", '<svg><path d="M0"/></svg>x<br>']
)
def test_a_long_page_with_unclosed_tags_is_not_taken_for_a_deep_one(row):
    assert len(lines(f"<table>{row * 3000}" if "<tr>" in row else row * 3000)) >= 3000


def test_a_skipped_page_leaves_the_others():
    documents, [skipped] = parse_pages(
        [page("<p>Un</p>"), page("<div>" * 600, "deep.html"), page(bytes(range(256)), "b.html")]
    )
    assert [document.page.name for document in documents] == ["index.html", "b.html"]
    assert (skipped.kind, skipped.value) == ("page", "deep.html")
