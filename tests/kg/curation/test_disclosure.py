import pytest

from extractors.model import Page
from extractors.site import parse_pages, read_contacts
from kg.curation.privacy.disclosure import Identity
from kg.pipeline.firm_facts import FirmFacts

HOME = "https://toits-alpha.example/"
FIRM = Identity(["TOITS ALPHA"], ["Gérard Pouliquen"], towns=["LANGON"])
MOBILE, LANDLINE = "+33639981122", "+33536493077"
FOOTER = "<footer>Toits Alpha – Tél. 05 36 49 30 01</footer>"


def site(body, firm=FIRM, name="contact.html", footer=FOOTER):
    pages = {"": "<title>Toits Alpha</title><h1>Toits Alpha</h1>", name: f"<main>{body}</main>"}
    documents, _ = parse_pages([Page(HOME + path, path, (html + footer).encode(), "") for path, html in pages.items()])
    return FirmFacts("000950014", firm, HOME, [], read_contacts(documents))


def personal(firm):
    return {fact.value: fact.personal for fact in firm.facts()}


def public_text(firm):
    quotes = (fact.evidence.quote for fact in firm.facts() if not fact.personal)
    return "\n".join([*quotes, *(page["text"] for page in firm.texts())])


@pytest.mark.parametrize(
    ("body", "number"),
    [
        ("<p>Nadia Vasseur, secrétaire : 06 39 98 11 22</p>", MOBILE),
        ("<p>Nadia Vasseur, comptable : 05 36 49 30 77</p>", LANDLINE),
        ("<p>Pouliquen au 06.39.98.11.22</p>", MOBILE),
        ("<p>Urgences : +33 6 39 98 11 22 (Karim)</p>", MOBILE),
        ("<h3>Ozvald Kerbrizou</h3><h4>Chef de chantier</h4><p>Port. : 06 39 98 11 22</p>", MOBILE),
        ("<table><tr><td>Mme Petit<td>Devis<td>05 36 49 30 77</table>", LANDLINE),
        ('<p><a href="tel:+33639981122">Appeler Karim</a></p>', MOBILE),
        ('<h3>Nadia Vasseur</h3><p><a href="tel:06%2039%2098%2011%2022">Appeler</a></p>', MOBILE),
        ("<p>Nadia Vasseur tient les comptes. Vous pouvez la joindre au 05 36 49 30 77.</p>", LANDLINE),
        ("<p>Standard : 05 36 49 30 01 – Karim : 06 39 98 11 22</p>", MOBILE),
        ("<p>Appelez le 06 39 98 11 22 et demandez Karim.</p>", MOBILE),
        ("<p>06 39 98 11 22<br>Nadia Vasseur</p>", MOBILE),
        ("<p>Karim Belhadj (urgences) : 06 39 98 11 22</p>", MOBILE),
        ("<p>Nadia Vasseur, accueil : 05 36 49 30 77</p>", LANDLINE),
        (f"<h3>Nadia Vasseur</h3><p>{'Elle suit vos devis. ' * 6}</p><p>06 39 98 11 22</p>", MOBILE),
        ("<p>M. Xxx : 06 39 98 11 22</p>", MOBILE),
        (
            '<script type="application/ld+json">{"@type":"Person","name":"Prune Lavigne","telephone":"0639981122"}</script>',
            MOBILE,
        ),
    ],
)
def test_a_number_given_for_a_named_person_is_theirs(body, number):
    firm = site(body)
    assert personal(firm) == {"+33536493001": False, number: True}
    assert number[-6:] not in "".join(filter(str.isdigit, public_text(firm)))


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("<p>Urgences : 05 36 49 30 77</p>", "contact.html"),
        ("<p>3 rue Jean Jaurès, 33210 Langon. Tél. 05 36 49 30 77</p>", "contact.html"),
        ("<p>Gérard Pouliquen vous accueille. Tél. 05 36 49 30 77</p>", "contact.html"),
        ("<p>« Parfait » Sophie L.</p><h2>Un devis ?</h2><p>05 36 49 30 77</p>", "contact.html"),
        ("<p>Gérant : Gérard Pouliquen</p><p>Téléphone : 05 36 49 30 77</p>", "mentions-legales.html"),
        ("<p>Karim : 06 39 98 11 22 – Atelier : 05 36 49 30 77</p>", "contact.html"),
        ("<p>05 36 49 30 77</p><p>Karim Belhadj</p><p>06 39 98 11 22</p>", "contact.html"),
        ("<p>Tél. 05 36 49 30 77 - Karim : 06 39 98 11 22</p>", "contact.html"),
    ],
)
def test_the_firms_own_number_stays_though_a_name_is_near(body, name):
    firm = site(body, name=name)
    assert personal(firm)[LANDLINE] is False
    assert "05 36 49 30 77" in public_text(firm)


def test_a_managers_mobile_is_the_firms_when_it_is_the_only_number_on_every_page():
    body = "<p>Gérard Pouliquen : 06 39 98 11 22</p>"
    assert personal(site(body, footer="<footer>Tél. 06 39 98 11 22</footer>")) == {MOBILE: False}
    assert personal(site(body, footer="<footer>Tél. 05 36 49 30 01 / 06 39 98 11 22</footer>"))[MOBILE]


def test_a_sole_traders_name_and_contacts_stay():
    line = "Zoé Kerjean : 06 39 98 11 22 – zkerjean@toits-alpha.example"
    link = '<a href="https://www.linkedin.com/in/zoe-kerjean-3a729a15b">LinkedIn</a>'
    firm = site(f"<p>{line}</p><p>{link}</p>", Identity(["ZOE KERJEAN"], ["Zoé Kerjean"], sole_trader=True))
    assert list(personal(firm).values()) == [False] * 4
    assert line in public_text(firm)


@pytest.mark.parametrize(
    ("profile", "is_personal"),
    [
        ("linkedin.com/in/ozvald-k-0000", True),
        ("facebook.com/gerardpouliquen.invented.0000", True),
        ("instagram.com/xiuwang88", True),
        ("facebook.com/people/Nadia-Vasseur/1000000", True),
        ("linkedin.com/company/nuagerie", False),
        ("instagram.com/toits_alpha_officiel", False),
        ("facebook.com/couvreur.langon33", False),
        ("facebook.com/profile.php?id=1000000", False),
    ],
)
def test_a_profile_is_public_only_when_it_is_the_firms(profile, is_personal):
    firm = site(f'<p>Suivez-nous : <a href="https://www.{profile}">{profile}</a></p>')
    assert personal(firm)[f"https://www.{profile}"] is is_personal
    assert (profile in public_text(firm)) is not is_personal


def test_an_ordinary_looking_name_is_known_by_its_mailbox_or_its_place_among_reviews():
    body = "<p>Prune Cerisier suit vos chantiers : pcerisier@toits-alpha.example</p>"
    text = public_text(site(f'{body}<div class="avis"><p>Très bon travail</p><p>Ozvald</p></div>'))
    assert "[…] suit vos chantiers : […]\nTrès bon travail\n[…]" in text


@pytest.mark.parametrize(
    ("path", "named"),
    [
        *((path, True) for path in ("gerard-pouliquen.html", "equipe/nadia_vasseur/", "?p=pouliquen", "author/kb/")),
        *((path, False) for path in ("couvreur-saint-pierre-de-mons", "pierre-naturelle.html", "rue-jean-jaures")),
    ],
)
def test_the_home_page_stands_for_a_page_whose_address_names_someone(path, named):
    fact = next(fact for fact in site("<p>Tél. 05 36 49 30 77</p>", name=path).facts() if fact.value == LANDLINE)
    assert (fact.evidence.page, fact.personal_page) == ((HOME, HOME + path) if named else (HOME + path, None))


def test_a_number_that_a_quotation_cuts_is_masked_all_the_same():
    body = f"<p>Karim : 06 39 98 11 22 {'pour les toits ' * 6}et les murs, standard 05 36 49 30 77</p>"
    quote = next(fact.personal_quote for fact in site(body).facts() if fact.value == LANDLINE)
    assert quote.startswith(("39 98", "98 11", "11 22"))
    assert "11 22" not in public_text(site(body))


@pytest.mark.parametrize("sign", [" [chez] ", " arrobase ", "_at_", " @ ", "[@]", " (at) "])
def test_a_disguised_mailbox_is_masked_too(sign):
    assert "kbel" not in public_text(site(f"<p>Écrire à kbel{sign}toits-alpha.example</p>"))


def test_only_the_firms_handle_stays():
    assert "Suivez @toitsalpha et […]" in public_text(site("<p>Suivez @toitsalpha et @kbel33</p>"))


def test_a_name_before_a_postcode_is_no_address():
    firm = site("<p>Adresse : Nadia Vasseur, 33210 Preignac</p>")
    assert list(firm.addresses()) == []
    assert "Vasseur" not in public_text(firm)


def test_the_firms_mobile_stays_when_only_its_legal_notice_puts_a_name_to_it():
    footer = "<footer>Tél. 05 36 49 30 01 / 06 39 98 11 22</footer>"
    firm = site("<p>Gérant : Gérard Pouliquen<br>Tél. : 06 39 98 11 22</p>", name="mentions-legales", footer=footer)
    assert personal(firm)[MOBILE] is False
