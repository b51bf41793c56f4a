# One case a line, however long.
import json

import pytest

from tests.support.webpages import read, values

PHONE, FAX = "+33536491234", "+33536495678"


def json_ld(**item):
    return f'<script type="application/ld+json">{json.dumps(item)}</script>'


@pytest.mark.parametrize(
    "written",
    [
        *("05 36 49 12 34", "05.36.49.12.34", "05-36-49-12-34", "0536491234", "05/36/49/12/34", "05 364 912 34"),
        *("+33 5 36 49 12 34", "+33 (0)5 36 49 12 34", "(+33) 5 36 49 12 34", "0033 536 491 234", "+33.536491234"),
        *(
            "+33 05 36 49 12 34",
            "33 (0)5 36 49 12 34",
            "00 33 (0)5 36 49 12 34",
            "(33) 05 36 49 12 34",
            "(0)5 36 49 12 34",
        ),
        *(
            "Tél.05 36 49 12 34.",
            "Tel0536491234",
            "05&nbsp;36&#8239;49 12 34",
            "05 . 36 . 49 . 12 . 34",
            "05·36·49·12·34",
        ),
        "33210 Langon-05 36 49 12 34",
        "05 36 49 12 34 7j/7",
        "<span>05 3</span><span>6 49 12 34</span>",
        '<a href="tel:+33%205%2036%2049%2012%2034">Appeler</a>',
        '<a href="tel://0536491234"><i class="icon"></i></a>',
        '<a href="tel:33536491234">Appeler</a>',
    ],
)
def test_a_phone_number_is_given_in_e164(written):
    assert values(read(f"<p>{written}</p>").phones) == [PHONE]


@pytest.mark.parametrize(
    ("written", "number"),
    [
        ("0262 00 12 34", "+262262001234"),
        ("+33 6 92 00 12 34", "+262692001234"),
        ("+262 (0)2 69 00 12 34", "+262269001234"),
        ("0590 00 12 34", "+590590001234"),
        ("05 94 00 12 34", "+594594001234"),
        ("+596 696 00 12 34", "+596696001234"),
        ("05 08 41 00 12", "+508508410012"),
        ("+687 20 00 12", "+687200012"),
        ("0 800 00 12 34", "+33800001234"),
        ("06 39 98 12 34", "+33639981234"),
        ("+44 (0)20 7946 0123", "+442079460123"),
    ],
)
def test_overseas_and_foreign_numbers_keep_their_own_country_code(written, number):
    assert values(read(f"<p>{written}</p>").phones) == [number]


@pytest.mark.parametrize("gap", [" / ", " - ", " ", "/", ", ", " ou ", "-"])
def test_numbers_side_by_side_are_both_read(gap):
    assert values(read(f"<p>05 36 49 12 34{gap}05 36 49 56 78</p>").phones) == [PHONE, FAX]


@pytest.mark.parametrize(
    "text",
    [
        *("01 23 45 67 89", "06 00 00 00 00", "06 12 34 56 78", "01 02 03 04 05", "06 XX XX XX XX"),
        *(
            "Le 05.03.2024 10h",
            "Réf. 0536491234",
            "IBAN FR76 3000 0536 4912 3400 0000 000",
            "Jours 01 02 03 04 05 06 07 08",
        ),
        *("SIRET 000 912 345 00014", "Départements : 01 07 26 38 42 69 73", "05 36 49 12 3", "Police n° 0536491234"),
    ],
)
def test_placeholders_dates_and_references_are_no_phone_numbers(text):
    assert read(f"<p>{text}</p>").phones == []


@pytest.mark.parametrize(
    ("body", "phones", "faxes"),
    [
        ("Tél. 05 36 49 12 34 - Fax 05 36 49 56 78", [PHONE], [FAX]),
        ("Fax : 05 36 49 56 78 Tél : 05 36 49 12 34", [PHONE], [FAX]),
        ("T. 05 36 49 12 34 / F. 05 36 49 56 78", [PHONE], [FAX]),
        ("T +33 5 36 49 12 34<br>F +33 5 36 49 56 78", [PHONE], [FAX]),
        ("05 36 49 12 34 (tél) 05 36 49 56 78 (fax)", [PHONE], [FAX]),
        ("05 36 49 56 78 (fax) 05 36 49 12 34", [PHONE], [FAX]),
        ("<h4>Téléphone</h4>05 36 49 12 34<h4>Télécopie</h4>05 36 49 56 78", [PHONE], [FAX]),
        ('<i class="fa fa-phone"></i>05 36 49 12 34<br><i class="fa fa-fax"></i>05 36 49 56 78', [PHONE], [FAX]),
        ("☎ 05 36 49 12 34 📠 05 36 49 56 78", [PHONE], [FAX]),
        ("Tél./Fax : 05 36 49 12 34", [PHONE], [PHONE]),
        ("Téléphone et fax : (+33) 5 36 49 12 34", [PHONE], [PHONE]),
        ('Fax : <a href="tel:0536495678">05 36 49 56 78</a>', [], [FAX]),
        ("<table><tr><th>Tél<th>Fax<tr><td>05 36 49 12 34<td>05 36 49 56 78</table>", [PHONE], [FAX]),
    ],
)
def test_a_fax_is_told_by_its_label(body, phones, faxes):
    reading = read(body)
    assert (values(reading.phones), values(reading.faxes)) == (phones, faxes)


def cloudflare(address):
    return bytes([0x5A, *(byte ^ 0x5A for byte in address.encode())]).hex()


@pytest.mark.parametrize(
    "written",
    [
        "Écrivez à Devis@Brochard.example.",
        "E-mail:devis@brochard.example",
        "devis [at] brochard [dot] example",
        "devis(at)brochard.example",
        "devis(arobase)brochard(point)example",
        "devis AT brochard DOT example",
        "devis @ brochard.example",
        "devis[@]brochard.example",
        "&#100;evis&#64;brochard&#46;example",
        "devis<span>@</span>brochard.example",
        'devis@<span style="display:none">nospam</span>brochard.example',
        "<span>05 36 49 12 34</span><span>devis@brochard.example</span>",
        '<a href="mailto:%20devis%40brochard.example?subject=Bonjour">Écrire</a>',
        '<a href="MAILTO:Atelier <devis@brochard.example>">Écrire</a>',
        f'<a href="/cdn-cgi/l/email-protection#{cloudflare("devis@brochard.example")}">Écrire</a>',
        f'<span class="__cf_email__" data-cfemail="{cloudflare("devis@brochard.example")}">[email&#160;protected]</span>',
        "<script>var addy12 = 'd&#101;vis' + '&#64;';\naddy12 = addy12 + 'brochard' + '&#46;' + 'example';\n</script>",
    ],
)
def test_a_disguised_email_is_read(written):
    assert values(read(f"<p>{written}</p>").emails) == ["devis@brochard.example"]


@pytest.mark.parametrize(
    "text",
    [
        *("votre@email.com", "nom@exemple.fr", "contact@votresite.fr", "info@mysite.com", "logo@2x.png"),
        *("Suivez @brochard.bois", "Find us at brochard.example", '<input placeholder="lea@brochard.example">'),
        '<span data-cfemail="zz">[email protected]</span>',
    ],
)
def test_placeholders_and_handles_are_no_emails(text):
    assert read(f"<p>{text}</p>").emails == []


def test_a_named_persons_mailbox_is_marked():
    reading = read(
        "<p>contact@brochard.example, j.vasseur@brochard.example, sophie@brochard.example, ovasseur@brochard.example</p>",
        mentions_legales="<p>Directeur de la publication : M. Octave Vasseur</p>",
    )
    assert [email.personal for email in reading.emails] == [False, True, True, True]
    assert reading.people == ["Octave Vasseur"]


@pytest.mark.parametrize(
    ("written", "siret"),
    [
        ("SIREN : 000 912 345", None),
        ("N° Siret 00091234500014", "00091234500014"),
        ("SIRET : 000.912.345.000.14", "00091234500014"),
        ("SIRET 000 912 345 00099", None),
        ("000 912 345 00014", "00091234500014"),
        ("R.C.S. Bordeaux B 000 912 345", None),
        ("000 912 345 RCS Bordeaux", None),
        ("RM 33 000 912 345", None),
        ("SIREN 000 912 345 33210 Langon", None),
        ("SIRET 000 912 345 00014 05 36 49 12 34", "00091234500014"),
        ("SIRET 000912345 - 00014", "00091234500014"),
        ("immatriculée au registre du commerce et des sociétés de Bordeaux sous le numéro 000912345", None),
        ("TVA : FR 95 000 912 345", None),
        ("FR95000912345", None),
        ("</p><table><tr><th>Siret</th><td>000 912 345 00014</td></tr></table>", "00091234500014"),
    ],
)
def test_a_siren_is_read_within_any_identifier(written, siret):
    [identifier] = read(f"<p>{written}</p>").identifiers
    assert (identifier.value, identifier.siret) == ("000912345", siret)


@pytest.mark.parametrize("siret", ["35600000009075", "35600000000048"])
def test_la_postes_sirets_follow_their_own_rules(siret):
    assert read(f"<p>SIRET {siret}</p>").identifiers[0].siret == siret


@pytest.mark.parametrize(
    "text", ["SIRET en cours. 1200 route des Vignes 33000 Bordeaux", "Lot 000912345", "RCS Pau, tél 000 912 345"]
)
def test_scattered_or_unlabelled_digits_are_no_siren(text):
    assert read(f"<p>{text}</p>").identifiers == []


def test_what_is_set_aside_is_kept_with_its_reason():
    reading = read("<p>SIREN 123 456 782</p><p>SIREN 000 912 346</p><p>06 00 00 00 00</p>")
    assert {(rejection.value, rejection.reason) for rejection in reading.rejections} == {
        ("123456782", "a placeholder"),
        ("000912346", "its check digit is wrong"),
        ("+33600000000", "a placeholder"),
    }


def test_profiles_are_kept_and_share_buttons_dropped():
    links = [
        "https://fr-fr.facebook.com/brochard.example/?ref=page",
        "https://www.facebook.com/brochard.example",
        "https://www.linkedin.com/company/brochard-example/about/",
        "https://www.facebook.com/sharer/sharer.php?u=x",
        "https://twitter.com/intent/tweet?text=x",
        "https://www.instagram.com/p/abc123/",
        "https://www.instagram.com/wix",
        "https://www.youtube.com/watch?v=abc",
        "https://www.facebook.com/",
    ]
    assert values(read("".join(f'<a href="{link}"><img></a>' for link in links)).profiles) == [
        "https://www.facebook.com/brochard.example",
        "https://www.linkedin.com/company/brochard-example",
    ]


@pytest.mark.parametrize(
    ("body", "hours"),
    [
        ("Du lundi au vendredi de 9h à 12h et de 14h à 18h30", ["Mo-Fr 09:00-12:00,14:00-18:30"]),
        ("Lun-Ven : 8h30-17h | Sam : 9h-12h | Dim : fermé", ["Mo-Fr 08:30-17:00", "Sa 09:00-12:00"]),
        ("Lundi, mardi et jeudi 10:00 – 19:00", ["Mo-Tu,Th 10:00-19:00"]),
        ("Tous les jours sauf le lundi de 7h à 13h", ["Tu-Su 07:00-13:00"]),
        ("Ouvert de 9h à 19h du mardi au samedi", ["Tu-Sa 09:00-19:00"]),
        ("Monday to Friday, 9am - 5:30pm", ["Mo-Fr 09:00-17:30"]),
        ("<table><tr><td>Lundi<td>Fermé<tr><td>Mardi<td>9h-12h<td>14h-18h<tr><td>Mercredi<td>9h-12h<td>14h-18h</table>", ["Tu-We 09:00-12:00,14:00-18:00"]),
        ("Portes ouvertes samedi 12 mars de 10h à 18h", []),
        ("Fermé le lundi de 12h à 14h", []),
    ],
)  # fmt: skip
def test_opening_hours_are_written_as_schema_org_writes_them(body, hours):
    assert values(read(body).hours) == hours


def test_json_ld_gives_the_owners_details_and_not_its_agencys():
    head = json_ld(
        **{
            "@type": "Carpenter",
            "name": "Menuiserie Brochard et Fils",
            "telephone": "+33 5 36 49 12 34",
            "vatID": "FR95000912345",
        },
        address={"streetAddress": "12 rue Amp&egrave;re", "postalCode": 33210, "addressLocality": "Langon"},
        contactPoint=[{"email": "mailto:devis@brochard.example"}],
        openingHoursSpecification={
            "dayOfWeek": ["https://schema.org/Monday", "Tuesday"],
            "opens": "09:00:00",
            "closes": "18:00",
        },
        creator={"@type": "Organization", "name": "Pixel", "telephone": "05 36 49 56 78"},
    )
    reading = read(head=head)
    assert reading.names[:2] == ["Menuiserie Brochard", "Menuiserie Brochard et Fils"]
    assert (values(reading.phones), values(reading.phones, "other")) == ([PHONE], [FAX])
    assert values(reading.addresses) == ["12 rue Ampère, 33210 Langon"]
    assert values(reading.identifiers + reading.emails + reading.hours) == [
        "000912345",
        "devis@brochard.example",
        "Mo-Tu 09:00-18:00",
    ]


def test_microdata_is_read_like_json_ld():
    reading = read(
        '<div itemscope itemtype="https://schema.org/Store"><meta itemprop="faxNumber" content="0536495678">'
        '<div itemprop="address" itemscope itemtype="https://schema.org/PostalAddress">'
        '<meta itemprop="streetAddress" content="Menaut"><meta itemprop="postalCode" content="33210">'
        '<meta itemprop="addressLocality" content="Langon"></div></div>'
    )
    assert values(reading.faxes + reading.addresses) == [FAX, "Menaut, 33210 Langon"]


@pytest.mark.parametrize(
    "source",
    [
        "{",
        "[" * 5000,
        '{"address": [1, null, {"postalCode": {}}], "telephone": [[]], "@type": 3}',
        '{"name": "\\ud800", "logo": 1}',
    ],
)
def test_broken_structured_data_costs_nothing_else(source):
    reading = read("<p>05 36 49 12 34</p>", head=f'<script type="application/ld+json">{source}</script>')
    assert values(reading.phones) == [PHONE]
    assert "".join(reading.names).encode()


def test_evidence_quotes_the_page():
    evidence = read(contact="<p>Bonjour.</p><p>Appelez le 05 36 49 12 34 le matin.</p>").phones[0].evidence
    assert (evidence.page.rpartition("/")[2], evidence.quote) == ("contact.html", "Appelez le 05 36 49 12 34 le matin.")


@pytest.mark.parametrize(
    ("title", "body", "name"),
    [
        ("Accueil - Les Jardins d'Ondine", "", "Les Jardins d'Ondine"),
        ("Bienvenue chez Tartempion Frères", "", "Tartempion Frères"),
        ("Escaliers sur mesure | Menuiserie Brochard", "", "Menuiserie Brochard"),
        ("Plombier à Pau", "<footer>© 2019-2024 Aquazur. Tous droits réservés</footer>", "Aquazur"),
        ("Aquazur", '<footer>© 2024 <a href="https://pixel.example">Pixel</a></footer>', "Aquazur"),
    ],
)
def test_the_owners_name_comes_first(title, body, name):
    assert read(body, title=title).names[0] == name


def test_the_legal_notice_adds_the_registered_name_but_not_the_hosts():
    notice = "<p>Raison sociale : SARL Vasseur et Fils</p><h2>Hébergeur</h2><p>Raison sociale : Nuagerie</p>"
    assert read(mentions_legales=notice).names == ["Menuiserie Brochard", "SARL Vasseur et Fils"]


def test_links_to_other_sites_come_with_their_context():
    body = '<a href="/a">A</a><a href="http://menuiserie-brochard.example/b">B</a><h3>Scierie Lalanne</h3><p><a href="https://lalanne.example/">Voir</a>'
    assert read(body).links == [("https://lalanne.example/", "Voir | Scierie Lalanne")]


def test_a_pages_text_leaves_out_what_earlier_pages_showed():
    texts = read("<p>Menu</p><p>Fenêtres</p>", escaliers="<p>Menu</p><p>Escaliers</p>").texts
    assert list(texts.values()) == ["Menu\nFenêtres", "Escaliers"]
