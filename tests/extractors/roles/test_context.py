# One case a line, however long.
import pytest

from extractors.roles.cues import CueFinder
from extractors.text.patterns import START
from tests.support.webpages import read, values

OURS = {
    "address": "12 rue Ampère, 33210 Langon",
    "phone": "05 36 49 12 34",
    "siren": "000 912 345",
    "email": "atelier@courrier.example",
}
THEIRS = {
    "address": "4 quai des Docks, 59100 Roubaix",
    "phone": "03 53 01 56 78",
    "siren": "000 956 789",
    "email": "aide@nuagerie.example",
}
LAYOUTS = [
    "{address} - Tél. {phone} - RCS {siren} - {email}",
    "SAS au capital de 5 000 €<br>Siège social : {address}<br>Téléphone : {phone}<br>SIREN : {siren}<br>Contact : {email}",
    "</p><ul><li>Raison sociale : voir Kbis<li>SIREN {siren}<li>Adresse : {address}<li>{phone}<li>{email}</ul><p>",
    "société immatriculée au RCS sous le numéro {siren}, dont le siège est situé {address} (téléphone : {phone} ; {email}).",
]
# {we} and {they} stand for each party's details.
NOTICES = [
    "<h2>Éditeur</h2><p>{we}</p><h2>Hébergeur</h2><p>Nuagerie {they}</p>",
    "<h2>Hébergement</h2><p>Nuagerie {they}</p><h2>Éditeur du site</h2><p>{we}</p>",
    "<p><b>Propriétaire :</b> {we}<br><b>Créateur :</b> Nuagerie {they}</p>",
    "<p>Propriétaire : {we} Webmaster : Nuagerie {they}</p>",
    "<p>Ce site est édité par Vasseur, {we} Il est hébergé par Nuagerie, {they}</p>",
    "<p>{we}</p><p>L'hébergeur du site Menuiserie Brochard est la société Nuagerie, {they}</p>",
    "<p>{we}</p><p>Le site menuiserie-brochard.example est hébergé sur les serveurs de Nuagerie, {they}</p>",
    "<p>{we}</p><p>Le stockage direct et permanent du site est assuré par Nuagerie, {they}</p>",
    "<div>ARTICLE 1 - L'ÉDITEUR</div><p>{we}</p><div>ARTICLE 2 - L'HÉBERGEUR</div><p>Nuagerie</p><p>{they}</p>",
    "<div>Article 1 : Identité</div><p>{we}</p><div>Article 2 : Hébergement</div><p>Nuagerie</p><p>{they}</p>",
    "<table><tr><td>Société<td>{we}<tr><td>Hébergement<td>Nuagerie {they}</table>",
    "<p>{we}</p><h3>Conception et réalisation</h3><p>Nuagerie {they}</p>",
    "<p>{we}</p><h3>Création du site internet</h3><h4>Nuagerie</h4><p>{they}</p>",
    "<p>{we}</p><p><strong>Conception graphique &amp; développement</strong></p><p>Nuagerie {they}</p>",
    "<p>{we}</p><p>Ce site a été conçu et développé par l'agence Nuagerie, {they}</p>",
    "<p>{we}</p><p>Menuiserie Brochard a confié la réalisation de son site à Nuagerie, {they}</p>",
    "<p>{we}</p><p>Ce site est une création de Nuagerie, {they}</p>",
    "<p>{we}</p><h2>Crédits</h2><p>Nuagerie {they}</p>",
    "<p>{we}</p><h2>Assurance professionnelle</h2><p>Nuagerie {they}</p>",
    "<p>{we}</p><p>Garantie décennale souscrite auprès de Nuagerie, {they}</p>",
    "<p>{we}</p><p>Garantie financière : Nuagerie, {they}</p>",
    "<p>{we}</p><h2>Litiges</h2><p>Le client peut saisir gratuitement le médiateur suivant :</p><p>Nuagerie</p><p>{they}</p>",
    "<p>{we}</p><h2>Médiation de la consommation</h2><p>Menuiserie Brochard adhère à Nuagerie, {they}</p>",
    "<p>{we}</p><p>Vous pouvez aussi adresser une réclamation à la CNIL, {they}</p>",
    "<p>{we}</p><p>Activité exercée sous le contrôle de l'ACPR, {they}</p>",
    "<p>{we}</p><p>Menuiserie Brochard est agent commercial. Carte professionnelle détenue par Nuagerie, {they}</p>",
    "<p>{we}</p><p>Menuiserie Brochard est membre indépendant du réseau Nuagerie, {they}</p>",
    "<p>{we}</p><p>Le paiement en ligne est assuré par Nuagerie, {they}</p>",
    "<h2>Menuiserie Brochard</h2><p>{we}</p><h2>Nuagerie</h2><p>{they}</p>",
    "<h2>Vasseur</h2><p>{we}</p><h2>Nuagerie</h2><p>{they}</p>",
    "<h2>Propriétaire</h2><p>{we}</p><h2>Éditeur</h2><h3>Nuagerie</h3><p>{they}</p>",
    "<h2>Website owner</h2><p>{we}</p><h2>Hosting</h2><p>Nuagerie {they}</p>",
    "<p>This site is published by Vasseur, {we}</p><p>It is hosted by Nuagerie, {they}</p>",
    "<h2>Éditeur et hébergement</h2><p>{we}</p><p>Hébergeur : Nuagerie {they}</p>",
    "<p>Hébergeur : Nuagerie {they}</p><p>Pour exercer vos droits, écrivez à Vasseur, {we}</p>",
    "<p>Site réalisé par Nuagerie, {they}</p><p>Menuiserie Brochard<br>{we}</p>",
    "<p>Site réalisé par Nuagerie pour le compte de Vasseur, {we}</p><p>Hébergeur : {they}</p>",
    "<p>Assurance décennale : contrat n° 4471</p><p>{we}</p><p>Hébergeur : {they}</p>",
    "<p>Inscrit à l'Ordre des architectes sous le n° 4471</p><p>{we}</p><p>Hébergeur : {they}</p>",
    "<p>Activité : courtier en assurances</p><p>{we}</p><p>Hébergeur : {they}</p>",
    "<p>Activité : hébergement touristique et agence de communication</p><p>{we}</p><p>Hébergeur : {they}</p>",
    "<p>Directeur de la publication et webmaster : Octave Vasseur</p><p>{we}</p><p>Hébergeur : {they}</p>",
]
OWN = ["12 rue Ampère, 33210 Langon", "+33536491234", "000912345", "atelier@courrier.example"]
OTHER = ["4 quai des Docks, 59100 Roubaix", "+33353015678", "000956789", "aide@nuagerie.example"]
WE, THEY = LAYOUTS[0].format(**OURS), LAYOUTS[0].format(**THEIRS)


def facts(reading, role):
    return values(reading.addresses + reading.phones + reading.identifiers + reading.emails, role)


@pytest.mark.parametrize("notice", NOTICES)
def test_a_legal_notice_alone_tells_the_owner_from_other_parties(notice):
    for layout in LAYOUTS:
        body = notice.format(we=layout.format(**OURS), they=layout.format(**THEIRS))
        reading = read(mentions_legales=f"<h1>Mentions légales</h1>{body}")
        assert (facts(reading, "own"), facts(reading, "other")) == (OWN, OTHER), layout


@pytest.mark.parametrize(
    "pages",
    [
        {"home": f"<footer><p>{WE}</p><p>Site réalisé par Nuagerie, {THEY}</p></footer>"},
        {"home": f"<footer><p>Création : Nuagerie</p><p>{WE}</p><p>Hébergeur : {THEY}</p></footer>"},
        {"home": f"<p>{WE}</p><div><h2>Mentions légales</h2><h3>Hébergement</h3><p>Nuagerie<br>{THEY}</p></div>"},
        {"home": f"<h2>Hébergement</h2><p>Nos chambres : {WE}</p><h2>Nos partenaires</h2><p>Nuagerie</p><p>{THEY}</p>"},
        {"home": f"<p>Face à la mairie, {WE}</p><p>Office de tourisme : {THEY}</p>"},
        {"home": f"<p>Parking gratuit</p><p>{WE}</p><p>En notre absence, appelez notre confrère : {THEY}</p>"},
        {"home": f"<p>Médiateur familial diplômé</p><p>{WE}</p>", "liens": f"<p>Nuagerie {THEY}</p>"},
        {"home": f"<h2>Création de site web</h2><p>{WE}</p>", "references": f"<p>Nuagerie {THEY}</p>"},
        {"contact": f"<p>{WE}</p>", "partenaires": f"<h3>Nuagerie</h3><p>{THEY}</p>"},
        {"contact": f"<p>{WE}</p>", "actualites": f"<p>Le salon aura lieu chez Nuagerie, {THEY}</p>"},
        {"contact": f"<p>{WE}</p>", "histoire": f"<p>Nos bois viennent de la scierie Nuagerie, {THEY}</p>"},
        {"contact": f"<p>{WE}</p>", "page_7": f"<p>Éditeur : {WE}</p><p>Hébergement</p><p>Nuagerie</p><p>{THEY}</p>"},
        {
            "home": f"<footer>{WE}</footer>",
            "cgv": f"<p>Avant de saisir le médiateur : {WE}</p><p>Médiateur : {THEY}</p>",
        },
    ],
)
def test_other_parties_are_told_apart_on_any_page(pages):
    reading = read(**pages)
    assert (facts(reading, "own"), facts(reading, "other")) == (OWN, OTHER)


def test_a_head_office_and_a_shop_are_both_the_owners():
    reading = read(
        "<footer>8 place du Marché, 33430 Bazas</footer>",
        mentions_legales=f"<h2>Éditeur</h2><p>SARL Vasseur, {WE}</p><h2>Contact</h2><p>8 place du Marché, 33430 Bazas</p>",
    )
    assert facts(reading, "own") == ["8 place du Marché, 33430 Bazas", *OWN]


def test_the_owners_details_resume_after_a_host_named_in_one_line():
    notice = "<p>Hébergeur : Nuagerie Inc., 5 Main Street, Dover, USA</p><p>SIRET : 000 912 345 00014</p>"
    assert values(read(mentions_legales=notice).identifiers) == ["000912345"]


def test_each_role_has_its_reason():
    reading = read(f"<footer>{OURS['phone']}</footer>", mentions_legales=f"<p>Hébergeur : {THEIRS['phone']}</p>")
    assert [phone.reason for phone in reading.phones] == ["in the site's footer", "given for the host (“Hébergeur”)"]


@pytest.mark.parametrize(
    "layout",
    ["<h3>{town}</h3><p>{address}</p><p>{phone}</p>", "<p>{address} - {phone}</p>", "<p>{phone}<br>{address}</p>"],
)
def test_each_branch_keeps_its_own_phone(layout):
    branches = {"Langon": "33210", "Bazas": "33430", "Barsac": "33720", "Cadillac": "33410"}
    body = "".join(
        layout.format(town=town, address=f"{n} rue Haute, {postcode} {town}", phone=f"05 36 49 10 1{n}")
        for n, (town, postcode) in enumerate(branches.items(), 1)
    )
    reading = read("<footer>05 36 49 12 34</footer>", nos_agences=body)
    assert [phone.beside for phone in reading.phones] == [None, *values(reading.addresses)]
    assert len(values(reading.addresses)) == 4


def test_wordings_keep_their_party_however_they_open():
    finder = CueFinder(
        [("a bank", rf"{START}banque|(?:la |une )?caisse|(?:pret|credit)s? de|[bc]oa")], "nous", "gerant"
    )
    found = finder.cues("banque, une caisse, credits de nous, boa et banque du gerant")
    assert [(cue.party, cue.weak) for cue in found] == [
        *[("a bank", False)] * 3,
        ("", False),
        ("a bank", False),
        ("", True),
    ]
