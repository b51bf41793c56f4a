# One case a line, however long.
import pytest

from tests.support.webpages import read, values

ADDRESS, PHONE, SIREN = "12 rue Ampère, 33210 Langon", "+33536491234", "000912345"
FOOTER = f"<footer>{ADDRESS} - 05 36 49 12 34</footer>"
ELSEWHERE = "3 rue Haute, 33430 Bazas"


@pytest.mark.parametrize(
    "notice",
    [
        "<p>Vasseur, société de courtage en assurances, immatriculée au RCS sous le n° 000 912 345.</p>",
        "<p>Société inscrite au tableau de l'Ordre des experts-comptables, RCS Bordeaux 000 912 345.</p>",
        "<p>Entre le client et le Prestataire, Octave Vasseur, SIREN 000 912 345.</p>",
        "<dl><dt>Assurance<dd>AXA n° 10458877204<dt>Numéro d'immatriculation<dd>000 912 345</dl>",
        "<h2>Assurance</h2><p>Le client répond des dommages.</p><p>SARL Vasseur - RCS Bordeaux 000 912 345</p>",
        "<p>Hébergement : GitHub Pages</p><p>Auto-entrepreneur : Octave Vasseur</p><p>SIREN : 000 912 345</p>",
        "<p>Site réalisé par Nuagerie pour l'EARL Vasseur, SIREN 000 912 345.</p><p>Nuagerie : SIREN 000 956 789</p>",
        f"<h2>Conception et réalisation</h2><p>Vasseur, {ADDRESS}, RCS 000 912 345</p>",
        "<p>Crédits photos : Nuagerie</p><p>SIREN 000 912 345</p>",
        "<p>Société : Vasseur EURL, n° 000 912 345</p>",
        "<p>Déclaration SAP000912345</p>",
        "<p>SIREN 000 912 345. Inscrit au répertoire ADELI de Gironde sous le numéro 000956789.</p>",
    ],
)  # fmt: skip
def test_the_owner_keeps_its_siren_beside_words_for_other_parties(notice):
    assert values(read(FOOTER, mentions_legales=notice).identifiers) == [SIREN]


@pytest.mark.parametrize(
    "notice",
    [
        "<h2>Hébergeur</h2><p>Nuagerie SAS, RCS Lille 000 956 789</p>",
        "<h2>Assurance</h2><p>Mutuelle Nuagerie, RCS Niort 000 956 789</p>",
    ],
)
def test_another_partys_siren_is_not_taken_for_want_of_the_owners(notice):
    assert values(read(FOOTER, mentions_legales=notice).identifiers) == []


@pytest.mark.parametrize(
    "passage",
    [
        f"<h2>Nos biens à la une</h2><h3>Maison de bourg</h3><p>{ELSEWHERE}</p>",
        f"<p>Parking des Halles, {ELSEWHERE}, à cinq minutes.</p>",
        f"<div class=testimonials><p>Parfait ! {ELSEWHERE}</p></div>",
        f"<footer><p>Assurance décennale : SMABTP, {ELSEWHERE}</p></footer>",
        f"<footer><p>Mandataire de la SAS Nuagerie, {ELSEWHERE}, RCS 000 956 789</p></footer>",
        f"<form>Départ (ex : {ELSEWHERE}) Téléphone (ex. 05 36 49 56 78) Mail (ex : lea@courrier.example)</form>",
        "<p>Livraison à Guérande 44350, La Baule 44500, Le Croisic 44490.</p>",
        "<p>Une panne ? Le fabricant répond au 0 800 49 56 78.</p>",
        "<p>123 rue de la Paix, 75002 Paris</p>",
        "<p>Agrément n° E 18 062 0012 0 - 31 places</p>",
    ],
)
def test_what_a_home_page_only_tells_of_is_not_the_owners(passage):
    reading = read(passage + FOOTER)
    assert values(reading.addresses + reading.phones + reading.emails + reading.identifiers) == [ADDRESS, PHONE]


@pytest.mark.parametrize(
    "page",
    [
        {"home": "<p><span>Mail</span><span>atelier@courrier.example</span><span>du lundi au samedi</span></p>"},
        {"home": "<p>Photos : atelier@courrier.example</p>", "title": "Léa Vasseur, photographe"},
        {"mentions_legales": "<p>Vous pouvez saisir la CNIL ou écrire à atelier@courrier.example.</p>"},
        {"mentions_legales": "<p>Avant de saisir le médiateur, adressez votre réclamation à atelier@courrier.example.</p>"},
    ],
)  # fmt: skip
def test_the_owners_mailbox_is_read_in_awkward_places(page):
    assert values(read(**page).emails) == ["atelier@courrier.example"]


@pytest.mark.parametrize("label", ["Fax : (33) ", "🖷 "])
def test_a_fax_is_told_past_a_country_code_or_by_a_pictogram(label):
    assert values(read(f"<p>{label}05 36 49 12 34</p>").faxes) == [PHONE]


@pytest.mark.parametrize(
    ("kind", "title", "text"),
    [
        ("association", "Valbrune Badminton", "Créneaux et compétitions. Club affilié, inscrit aux interclubs."),
        ("association", "Notre-Dame du Val", "Horaires des messes et catéchisme."),
        ("association", "Échiquier de Valbrune", "Cotisation annuelle : 60 €. Assemblée générale le 5 septembre."),
        ("council", "Valbrune", "Le maire et ses adjoints vous reçoivent. Salle communale, recensement."),
        ("media", "Sous les Radars", "Un podcast qui raconte les métiers oubliés. Épisode 14."),
        ("other", "Léa et Octave", "Nous nous marions ! Merci de confirmer votre présence."),
        ("company", "Collectif Bois", "Charpente traditionnelle."),
        ("company", "Secours Informatique", "Dépannage à domicile."),
        ("company", "Écuries du Parc", "Le club, licence, adhésion, championnat, tarifs. La EARL du Parc vous accueille."),
    ],
)  # fmt: skip
def test_a_site_that_sells_nothing_needs_fewer_signs_of_another_kind(kind, title, text):
    assert read(f"<p>{text}</p><footer>05 36 49 12 34</footer>", title=title).kind == kind


@pytest.mark.parametrize("label", ["Fax (confrères seulement) : ", "Fax du magasin : ", "Faxez au "])
def test_a_fax_is_told_past_a_few_words(label):
    assert values(read(f"<p>{label}05 36 49 12 34</p>").faxes) == [PHONE]


def test_a_fax_is_told_by_its_column_in_a_table_of_branches():
    rows = "".join(f"<tr><td>Atelier {n}<td>05 36 49 10 1{n}<td>05 36 49 20 2{n}" for n in (1, 2))
    reading = read(f"<table><tr><th>Site<th>Téléphone<th>Fax{rows}</table>")
    assert values(reading.phones) == ["+33536491011", "+33536491012"]
    assert values(reading.faxes) == ["+33536492021", "+33536492022"]


@pytest.mark.parametrize(
    "passage",
    ["Agrément E 05 033 0412 0", "Autorisation 05 033 0412 0", "Contrat décennal n° 0536 495 678", "De la forme p.nom@courrier.example"],
)  # fmt: skip
def test_licences_contracts_and_patterns_are_no_contacts(passage):
    reading = read(f"<p>{passage}</p>")
    assert reading.phones + reading.emails == []


@pytest.mark.parametrize(
    ("passage", "address"),
    [
        ("<p>VESOUL 7 rue Haute (70000) le mardi</p>", "7 rue Haute, 70000 Vesoul"),
        ("<p>CHAUNY : 7 rue Haute 02300 - le mardi</p>", "7 rue Haute, 02300 Chauny"),
        ("<p>On est au 7 rue Haute au Havre.</p>", "7 rue Haute, Le Havre"),
        ("<p>7 montée des Pins, Lyon 1er (69001)</p>", "7 montée des Pins, 69001 Lyon"),
        ("<p>Garantie : Vigie Assurances, Menaut, 33210 Langon</p>", "Menaut, 33210 Langon"),
        ("<p>7 cour des Tanneurs, Paris 10e</p>", "7 cour des Tanneurs, Paris"),
        ("<footer>Vasseur Forages — La Haute Folie, 53000 Laval</footer>", "La Haute Folie, 53000 Laval"),
    ],
)
def test_a_town_or_street_is_read_in_an_unusual_place(passage, address):
    assert values(read(passage).addresses) == [address]


def test_a_new_street_keeps_the_town_line_and_the_label_that_an_earlier_page_showed():
    card = "<p>Bonjour</p><p>Bienvenue</p><p>{street}<br>33210 Langon</p><p>Merci</p><p>Fax</p><p>{fax}</p>"
    reading = read(
        card.format(street="Rue Ampère", fax="05 36 49 12 34"),
        depot=card.format(street="Rue Haute", fax="05 36 49 12 35"),
    )
    assert values(reading.addresses) == ["Rue Ampère, 33210 Langon", "Rue Haute, 33210 Langon"]
    assert values(reading.faxes) == [PHONE, "+33536491235"]


def test_a_repeated_line_is_read_again_when_its_link_is_new():
    page = "<p>Bonjour</p><p><a href='mailto:{}@courrier.example'>Nous écrire</a></p><p>Merci</p>"
    reading = read(page.format("langon"), bazas=page.format("bazas"))
    assert values(reading.emails) == ["langon@courrier.example", "bazas@courrier.example"]


def test_a_number_keeps_its_meaning_after_a_bare_country_code_or_a_service_contract():
    assert values(read("<p>Télécopie 33 (0)5 36 49 12 34</p>").faxes) == [PHONE]
    assert values(read("<p>Astreinte pour nos clients sous contrat : 05 36 49 12 34</p>").phones) == [PHONE]
