import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extractors.roles.people.roster import Roster


def masked(text, managers=("Gérard Pouliquen",), firm="TOITS ALPHA", **more):
    for start, end in reversed(Roster(managers, [firm], texts=[text], **more).spans(text)):
        text = f"{text[:start]}#{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Nadia Vasseur, secrétaire", "#, secrétaire"),
        ("Contactez Nadia VASSEUR ou BELHADJ Karim", "Contactez # ou #"),
        ("NADIA VASSEUR - SECRETAIRE", "# - SECRETAIRE"),
        ("OZVALD KERBRIZOU, CHEF DE CHANTIER", "#, CHEF DE CHANTIER"),
        ("Les toits sont posés par Ozvald Kerbrizou.", "Les toits sont posés par #."),
        ("avec notre apprenti Ozvald, en zinc", "avec notre apprenti #, en zinc"),
        ("Ozvald Kerbrizou\nCouvreur\nDemandez Kerbrizou.", "#\nCouvreur\nDemandez #."),
        ("« Beau travail » — Sophie L., Langon", "« Beau travail » — #, Langon"),
        ("« Beau travail »\nOzvald K.\nil y a 2 mois", "« Beau travail »\n#\nil y a 2 mois"),
        ("Un travail soigné.\nClaire", "Un travail soigné.\n#"),
        ("chez M. et Mme Petit, puis chez Mme LE GALL", "chez M. et #, puis chez #"),
        ("le Dr Trégouët et Me de Kerbrizou", "le # et #"),
        ("Jean-Baptiste Le Floc'h et Anne-Sophie N'Diaye", "# et #"),
        ("l'équipe d'Élodie Durand-Kerbrizou", "l'équipe d'#"),
        ("Pierre Boulanger pose la pierre", "# pose la pierre"),
        ("Merci à Pierre et à Karim", "Merci à # et à #"),
        ("Łukasz Wójcik, zingueur", "#, zingueur"),
        ("Pouliquen, c'est trente ans. POULIQUEN ! merci pouliquen", "#, c'est trente ans. # ! merci #"),
        ("Gérard et son épouse Mireille Pouliquen", "# et son épouse #"),
        ("merci à nadia vasseur et à monsieur kerbrizou", "merci à # et à #"),
        ("pour la famille Kerbrizou, avec Kévin et Ozvald", "pour la famille #, avec # et #"),
        ("Mme Renault, Pierre Michelin, M. Jardin et Paul MAISON", "#, #, # et #"),
        ("notre chef de salle Karim Belhadj", "notre chef de salle #"),
        ("G. Pouliquen et J.-P. Kerbrizou", "# et #"),
    ],
)
def test_people_are_found_however_they_are_named(written, shown):
    assert masked(written) == shown


@pytest.mark.parametrize(
    "text",
    [
        "3 rue Jean Jaurès, 12 AVENUE VICTOR HUGO, place du Général Leclerc, rue du Docteur Roux, 8 cours Émile Zola",
        "rue Gérard Pouliquen, boulevard Charles de Gaulle, allée Pierre et Marie Curie",
        "lycée Jules Ferry, résidence Anne Frank, église Saint Martin",
        "à Saint-Pierre-de-Mons, Sainte-Hélène, Nancy, Eugénie-les-Bains, La Roche-Bernard et Pujols-sur-Ciron",
        "Chaudières Saunier Duval et De Dietrich, Jacob Delafon, Leroy Merlin. Installateur Velux, Agent Renault",
        "Pierre naturelle. Pierre de Bourgogne. Taille de Pierre. Rose et blanc. Charlotte aux fraises",
        "Somfy Tahoma, Daikin Altherma, fauteuil Louis XV. ZA Jean Blanc. Couvreur Langon, Plombier Bazas",
        "Maître Artisan. Me Contacter. Nos Services. Pourquoi Toits Alpha ? Mon Compte",
        "Toits Alpha, couvreur à Langon. Z.A. Kerbrizou",
    ],
)
def test_streets_towns_brands_and_everyday_words_stay(text):
    assert masked(text) == text


def test_a_manager_whose_surname_is_an_everyday_word_takes_only_the_name_away():
    text = "Petit déjeuner et petit pain. Voyez avec Petit ou M. Petit."
    assert masked(text, ["Luc Petit"]) == "Petit déjeuner et petit pain. Voyez avec # ou #."


def test_a_family_firm_keeps_its_name_and_not_its_people():
    text = "La SARL Pouliquen : Gérard Pouliquen, Mme Pouliquen. Pouliquen, couvreur."
    assert masked(text, firm="SARL POULIQUEN") == "La SARL Pouliquen : #, #. Pouliquen, couvreur."


def test_a_sole_trader_stays_and_her_family_does_not():
    text = "Zoé Kerjean, Mme Kerjean, Zoé, Z. Kerjean et Paul Kerjean"
    shown = masked(text, ["Zoé Marie Kerjean"], "KERJEAN ZOE", sole_trader=True)
    assert shown == "Zoé Kerjean, Mme Kerjean, Zoé, Z. Kerjean et #"


PIECES = "M. Mme Dr de LE d' Pierre Nadia nadia VASSEUR Ozvald K. J.-P. Ł ß İ Œ rue chef , : - « ★ 06 et à".split()


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", " ", "\n"])), max_size=12))
def test_whatever_stands_around_a_managers_surname_it_is_masked(pieces):
    around = "".join(piece + gap for piece, gap in pieces)
    assert "Pouliquen" not in masked(f"{around} ; Pouliquen {around}")
