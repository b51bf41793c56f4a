# One case a line, however long.
import pytest

from tests.support.webpages import read, values

ADDRESS, PHONE, EMAIL = "12 rue Ampère, 33210 Langon", "+33536491234", "atelier@courrier.example"
FOOTER = f"<footer>{ADDRESS} - 05 36 49 12 34 - {EMAIL}</footer>"
THERE, NUMBER, MOBILE = "3 rue Haute, 33430 Bazas", "02 61 91 87 10", "06 39 98 45 10"


def own(reading):
    return values(reading.addresses + reading.phones + reading.faxes + reading.emails)


def fill(passage):
    return passage.format(address=THERE, phone=NUMBER, mobile=MOBILE)


THEIRS = [
    # A party's role.
    "<p>Dans le Nord, notre distributeur : Bois Nuagerie, {address}, {phone}, vente@nuagerie.example.</p>",
    "<p>Pour une fuite, appelez mon plombier au {mobile}.</p>",
    "<p>Importateur : Nuagerie, {address}</p>",
    "<p>Les actes sont reçus par Me Vasseur, notaire à Bazas ({phone}).</p>",
    "<p>Notre transporteur :</p><p>Nuagerie<br>{address}<br>Tél. {phone}</p>",
    "<h3>Notre dépositaire</h3><p>Nuagerie</p><p>{address}</p>",
    "<p>La garantie est assurée par le fabricant au {phone}.</p>",
    "<p>Taxi Nuager : {mobile}</p>",
    # A public body.
    "<p>Le dossier se dépose à la sous-préfecture, {address} ({phone}).</p>",
    "<p>Départ devant l'office de tourisme ({address}).</p>",
    # A referral, a disclaimer, an event.
    "<p>Pour la peinture, voyez Couleurs Nuagerie. Tél. : {phone}</p>",
    "<p>Les pièces sont livrées par Nuagerie (commandes : {phone}).</p>",
    "<p>Ne pas confondre avec la menuiserie du {address}.</p>",
    "<p>Démonstration le 14 mars, Halle Nuagerie, {address}.</p>",
    "<p>Nous exposons du 3 au 5 mai à la Galerie Nuagerie, {address}.</p>",
    "<p>Retrouvez-nous du 3 au 5 octobre à la Foire Nuagerie, {address}.</p>",
    "<p>Pendant nos congés, les urgences sont assurées par Paul Nuager : {phone}</p>",
    "<p>Direction artistique & site : Maud Nuager, {mobile}</p>",
    # Another name.
    "<p>Le verre de l'amitié suit au Bar Nuagerie, {address}.</p>",
    "<p>Pour la nuit, l'Auberge Nuagerie, {phone}.</p>",
    "<p>Affacturage : Nuagerie, {address}</p>",
    "<p>Presse : agence Mot Nuagerie, lea@nuagerie.example, {mobile}.</p>",
    "<p>Vitrages : Miroiterie Nuagerie - {phone}</p>",
    "<p>Une question sur les aides ? Contactez l'Espace Nuagerie au {phone}.</p>",
    # In passing, or in the past.
    "<p>Cet escalier a été posé l'an dernier dans une longère, {address}.</p>",
    "<p>Pour un nid de frelons, appelez la fourrière au {phone}.</p>",
    "<p>À vendre : hangar, {address}</p>",
    "<p>Le courrier ne doit plus partir au {address}.</p>",
    "<p>Ancienne adresse : {address}</p>",
    "<p>Notre ancien atelier, {address}, est à louer.</p>",
    "<p>Notre boutique du {address} a fermé.</p>",
    "<p>Attention, le {phone} n'est plus attribué.</p>",
    "<p>Le grand-père ouvre son atelier en 1952 au {address}.</p>",
]
OURS = [
    "<p>Les commandes se retirent aussi à notre dépôt, {address}.</p>",
    "<p>Nous vous accueillons le samedi au Village Nuagerie, {address}.</p>",
    "<p>Showroom Rive Gauche : {address}</p>",
    "<p>Le mardi, permanence sur rendez-vous de neuf heures à midi, {address}.</p>",
    "<p>Face à la mairie, {address}</p>",
    "<p>Dans notre ancienne ferme, {address}</p>",
    "<p>L'Ancienne Scierie<br>{address}</p>",
    "<h2>Nos magasins</h2><p>Comptoir Nuagerie, {address}</p>",
    "<table><tr><th>Siège<td>Hôtel Nuagerie, {address}</table>",
    "<p>Retours : Menuiserie Brochard, Service Retours, {address}</p>",
    "<p>Depuis le 2 mars, un second atelier est ouvert à Bazas : {address}</p>",
    "<p>Usine : Nuagerie Industrie, {address}</p>",
    "<p>Bureau bordelais chez Nuagerie, {address}</p>",
    "<p>Depuis le 1er mars, un second magasin, Galerie Nuagerie, {address}</p>",
    "<p>Toute réclamation est à envoyer par lettre recommandée au {address}.</p>",
    "<p>Revendeurs et professionnels : {phone}</p>",
    "<p>Vous êtes architecte ? Contactez Tiago au {mobile}.</p>",
    "<p>Pièces détachées Nuagerie : {phone}</p>",
    "<p>Pour la Bretagne : Gwenn Le Nuager {mobile}</p>",
    "<p>Pour un devis, appelez le secrétariat au {phone}.</p>",
    "<div>MENUISERIE BROCHARD nos métiers Chantiers Planning : {phone}</div>",
    "<footer>Clos Vasseur - Domaine Nuagerie : {phone}</footer>",
    "<p>Revendeur agréé Nuagerie : {phone}</p>",
    "<p>Chantiers : Nadia Vasseur, {mobile}</p>",
    "<p>Tiago Nuager, chef d'atelier : {mobile}</p>",
    "<p>Tiago Nuager : {mobile}</p>",
    "<p>Visites sur réservation auprès de Camille : {mobile}</p>",
    "<p>Architectes : Benoît, {mobile}</p>",
    "<p>Service Pose : {phone}</p>",
    "<p>Tél 05 36 49 12 34 / GSM {mobile}</p>",
    "<p>Pour votre fenêtre Nuagerie, appelez le {phone}.</p>",
    "<p>Bois Nuagerie : 05 36 49 12 50</p>",
    "<p>Bois Nuagerie : {phone}, bois@menuiserie-brochard.example</p>",
    "<p>Nos partenaires écrivent à achats@menuiserie-brochard.example</p>",
    "<p>Inscription au 0 805 49 56 78.</p>",
    "<p>En cas d'urgence la nuit et le week-end, un seul numéro : {mobile}</p>",
    "<p>Centre antipoison : 15</p><p>Notre fax : {phone}</p>",
    "<p>Dépannage Express : {mobile}</p>",
    "<p>Suivez l'avancement sur Nuagerie ou par téléphone au {phone}.</p>",
]


@pytest.mark.parametrize("passage", THEIRS)
@pytest.mark.parametrize("page", ["home", "contact", "atelier"])
def test_what_a_site_only_mentions_is_not_its_own(passage, page):
    reading = read(**{page: fill(passage) + FOOTER})
    assert own(reading) == [ADDRESS, PHONE, EMAIL]
    assert values(reading.addresses + reading.phones, "other")


@pytest.mark.parametrize("passage", OURS)
def test_second_premises_and_staff_lines_stay_the_owners(passage):
    reading = read(fill(passage) + FOOTER)
    assert len(own(reading)) > 3
    assert not values(reading.addresses + reading.phones + reading.faxes + reading.emails, "other")


@pytest.mark.parametrize(
    "page",
    [
        f"<p>Ets Vasseur Frères, {THERE}, {NUMBER}</p>",
        f"<p>Tout se fabrique à la main et sans hâte au {THERE}. Tél. {NUMBER}</p>",
        f"<p>Ancien hôpital, {THERE}, {NUMBER}</p>",
        f"<p>Ets Vasseur Frères, {THERE}, {NUMBER}</p><p>Notre revendeur : Nuagerie, {ADDRESS}</p>",
        f"<p>Nous avons quitté le {ADDRESS} pour le {THERE}. Tél. {NUMBER}</p>",
    ],
)
def test_a_one_page_site_keeps_the_only_details_that_it_gives(page):
    assert own(read(page)) == [THERE, "+33261918710"]


def test_a_value_that_is_also_given_plainly_is_not_in_doubt():
    reading = read(f"<p>La fête a lieu au Bar Nuagerie, {THERE}.</p>{FOOTER}", contact=f"<p>{THERE}</p>")
    assert THERE in own(reading)


@pytest.mark.parametrize(
    "card",
    [
        "<h2>DPO externalisé</h2><p>Cabinet Nuagerie, {address}, dpo@nuagerie.example</p>",
        "<h2>Accompagnement</h2><p>Nuagerie, {address} - {phone}</p>",
        "<h2>Agence conseil</h2><p>Nuagerie<br>{address}</p>",
        "<table><tr><th>Tutelle<td>ANBF, {address}</table>",
        "<h2>Ordre national des menuiseries</h2><p>{address}</p>",
        "<p>Nos créances sont cédées à Nuagerie (RCS Lyon 000 956 789), {address}.</p>",
    ],
)
def test_a_second_card_in_a_legal_notice_is_another_partys(card):
    notice = "<p>Propriétaire : SAS Vasseur Frères<br>SIREN 000 912 345<br>E-mail : vasseur@boite.example</p>"
    reading = read(FOOTER, "Menuiserie", mentions_legales=notice + fill(card))
    assert own(reading) == [ADDRESS, PHONE, EMAIL, "vasseur@boite.example"]
    assert values(reading.identifiers) == ["000912345"]


def test_a_firm_that_the_site_disclaims_takes_its_siren_with_it():
    reading = read(f"<p>Cette page n'engage pas Nuagerie SAS, {THERE}, RCS 000 956 789.</p>{FOOTER}")
    assert values(reading.identifiers) == []


@pytest.mark.parametrize(
    "passage",
    [
        "<p>Vasseur SAS (000912345)</p>",
        "<p>RC Bordeaux B 000 912 345</p>",
        "<p>Revendeur d'objets mobiliers, RCS 000 912 345</p>",
        "<p>Vasseur, RCS 000 912 345.</p><p>Sous le contrôle de qui de droit :<br>4 quai des Docks, 59100 Roubaix</p>",
    ],
)
def test_the_owners_siren_is_read_on_any_page(passage):
    assert values(read(FOOTER, atelier=passage).identifiers) == ["000912345"]


def test_the_reason_quotes_the_words_that_decided():
    reading = read(f"<p>Voyez notre revendeur au {NUMBER}.</p><p>Bal au Bar Nuagerie, {THERE}.</p>{FOOTER}")
    assert reading.phones[-1].reason == "given for another party (“Voyez notre revendeur”)"
    assert reading.addresses[-1].reason == "given once, after another name (“Bar Nuagerie”)"


def test_a_line_that_pages_repeat_is_not_in_doubt_and_comes_first():
    line = f"<p>Bois Nuagerie - {NUMBER}</p>"
    reading = read(f"<p>05 36 49 12 34</p><hr><p>Bonjour</p>{line}", portes=f"<p>Portes</p>{line}", volets=line)
    assert values(reading.phones) == ["+33261918710", PHONE]
