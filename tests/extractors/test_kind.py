# One case a line, however long.
import pytest

from tests.support.webpages import read

DETAILS = "<footer>12 rue Ampère, 33210 Langon - 05 36 49 12 34</footer>"


def site(title, menu, text, details=DETAILS):
    links = "".join(f'<li><a href="{n}.html">{label}</a>' for n, label in enumerate(menu.split(", ")))
    return read(f"<nav><ul>{links}</ul></nav><p>{text}</p>{details}", title=title)


@pytest.mark.parametrize(
    ("kind", "title", "menu", "text"),
    [
        ("council", "Mairie de Valbrune", "Accueil, Contact", "Bienvenue."),
        ("council", "Valbrune - Site officiel de la commune", "Vivre, Découvrir", "Un village au bord du Ciron."),
        ("council", "Valbrune", "Conseil municipal, État civil, Urbanisme, Salle des fêtes, Entreprises", "Horaires de la mairie"),
        ("council", "Bienvenue à Valbrune", "Ma mairie, Mes démarches, Les élus, Associations", "Le mot du maire"),
        ("council", "Communauté de communes du Val Brun", "Territoire, Déchets", "Douze communes."),
        ("association", "Association Les Lucioles", "Accueil, Contact", "Nos sorties."),
        ("association", "Les Lucioles", "Agenda, Contact", "Les Lucioles, association loi 1901, anime le quartier."),
        ("association", "Les Lucioles", "L'association, Adhérer, Agenda", "Nos bénévoles vous attendent."),
        ("association", "Les Lucioles", "Nos actions, Faire un don, Devenir bénévole", "Aidez-nous."),
        ("association", "US Valbrune Handball", "Le club, Équipes, Résultats, Partenaires", "Inscriptions et licences."),
        ("association", "Tennis Club de Valbrune", "Tarifs, Réserver", "Quatre courts."),
        ("association", "Les Amis du Vieux Valbrune", "Histoire, Visites", "Le patrimoine."),
        ("association", "Harmonie de Valbrune", "Concerts, Contact", "Notre association compte 40 membres. Cotisation : 20 €. Adhérez !"),
        ("directory", "Annuaire des artisans de Gironde", "Plombiers, Couvreurs", "Demandez un devis."),
        ("directory", "Les 10 meilleurs plombiers à Langon", "Devis", "Comparez les avis. Voir la fiche."),
        ("directory", "Proxipro", "Par ville, Par catégorie, Inscrire mon entreprise", "Trouvez un artisan près de chez vous."),
        ("directory", "Vasseur (Langon) : adresse, avis - Proxipro", "Connexion", "C'est votre entreprise ? Revendiquer cette fiche. Afficher le numéro. Entreprises similaires."),
        ("directory", "Travonet", "Vous êtes un pro ?, Déposer un projet", "Recevez jusqu'à 5 devis : nous vous mettons en relation avec des artisans vérifiés."),
        ("directory", "Restodex", "Autour de moi, Ajouter un établissement, Toutes les villes", "12 000 restaurants référencés."),
        ("media", "L'Écho du Ciron - Toute l'actualité du Sud-Gironde", "Communes, Contact", "Ce matin."),
        ("media", "Le Ciron Libre", "À la une, Faits divers, Politique, Économie, Sports, S'abonner", "Publié le 3 mars."),
        ("media", "Le blog de Capucine", "Recettes, À propos", "Ma tarte aux prunes."),
        ("media", "Miettes", "Archives, Catégories", "Publié le 3 mars 2024. 2 commentaires. Lire la suite. 9 avril 2024, 2 mai 2024, 4 juin 2024. Articles récents"),
        ("other", "Lycée Jean-Valbrune", "Vie scolaire, Pronote", "La rentrée."),
    ],
)  # fmt: skip
def test_a_site_that_is_no_companys_is_told_by_its_content(kind, title, menu, text):
    reading = site(title, menu, text, details="" if kind == "media" else DETAILS)
    assert (reading.kind, bool(reading.kind_reason)) == (kind, True)


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("brochard.example", "Ce nom de domaine est à vendre. Faites une offre au 05 36 49 12 34."),
        ("brochard.example is for sale", "Get this domain."),
        ("brochard.example", "This domain has been registered by one of our customers."),
        ("Félicitations", "Votre domaine a bien été créé. Accédez à votre espace client."),
        ("Welcome to nginx!", "If you see this page, the web server is installed."),
        ("Apache2 Debian Default Page: It works", "Replace this file."),
        ("Index of /", "cgi-bin/"),
        ("Account Suspended", "Contact your hosting provider."),
        ("Site en construction", "Revenez bientôt."),
        ("Coming Soon", "We are working on it."),
        ("404 Not Found", "The requested URL was not found."),
        ("Mon blog", "Bienvenue sur WordPress. Ceci est votre premier article."),
        ("", ""),
    ],
)
def test_parked_default_and_holding_pages_are_no_ones(title, text):
    assert read(f"<p>{text}</p>", title=title).kind == "other"


@pytest.mark.parametrize(
    ("title", "menu", "text"),
    [
        ("Pharmacie de la Mairie", "Accueil, Contact", "Face à la mairie."),
        ("Café de l'Hôtel de Ville", "La carte", "Ouvert tous les jours."),
        ("Vasseur Architecte", "Projets, Urbanisme", "Nous faisons vos démarches auprès de la mairie. Salle des fêtes, cantine."),
        ("Vasseur Expertise", "Nos services", "Membre d'une association agréée. Statuts, assemblée générale, cotisations."),
        ("Syndic Vasseur", "Copropriétés, Devis", "Assemblée générale, conseil d'administration, trésorier bénévole."),
        ("Association d'avocats Vasseur & Lalanne", "Le cabinet, Honoraires", "Droit du travail."),
        ("Forme Plus", "Le club, Nos tarifs, S'abonner", "Séance d'essai offerte aux futurs adhérents du club."),
        ("Club de sport Forme Plus", "Planning, Abonnements", "SAS au capital de 5 000 €. Séance d'essai."),
        ("Menuiserie Brochard", "Blog, Devis, Archives", "Derniers articles. Publié le 3 mars 2024. Lire la suite. 2 commentaires."),
        ("Radio Taxi Langonnais", "Réserver", "Jour et nuit."),
        ("Média Pixel", "Nos services, Nos clients", "Reportage, interview, podcast."),
        ("Le Journal - Bar tabac presse", "Horaires", "Loto et colis."),
        ("Vasseur Immobilier", "Acheter, Par ville, Estimer", "Ce domaine est à vendre. Trouvez un bien, rechercher un terrain."),
        ("Domaine Vasseur", "Nos vins", "Notre domaine est en vente directe. Ce domaine a été créé en 1920."),
        ("Courtage Vasseur", "Devis", "Comparez les offres avec votre courtier."),
        ("Les meilleures pizzas de Langon", "La carte", "Au feu de bois."),
        ("Menuiserie Brochard", "Accueil", "Site en construction."),
        ("Maisons Vasseur", "Modèles", "Trois maisons en construction."),
        ("Fondation et gros œuvre - Vasseur", "Chantiers", "Maçonnerie."),
        ("Le Carnet Gourmand", "Menus", "Cuisine du marché."),
    ],
)  # fmt: skip
def test_a_company_that_borrows_their_words_stays_a_company(title, menu, text):
    assert site(title, menu, text).kind == "company"


def test_the_firms_that_a_directory_lists_are_not_its_own():
    listing = "<h2>Vasseur</h2><p>3 rue Haute, 33430 Bazas - 05 36 49 56 78 - SIREN 000 956 789</p>"
    reading = site("Annuaire des artisans", "Plombiers", listing)
    assert [(fact.role) for fact in reading.phones + reading.identifiers] == ["own", "other", "other"]
