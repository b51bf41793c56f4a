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


@pytest.mark.parametrize(
    ("kind", "title", "menu", "text", "details"),
    [
        ("company", "Chez Lulu", "Accueil, La carte, Photos, Accès", "Bistrot de village. Lucie et Marc vous accueillent sur la place de la mairie, du mardi au samedi. À midi, l'ardoise change tous les jours. Le soir, planches et vins nature. Terrasse sous les platanes. Concert le premier vendredi du mois.", DETAILS),
        ("company", "Mécalor", "Société, Moyens, Secteurs, Recrutement, Contact", "Usinage de précision. Depuis 1978, Mécalor usine des pièces en petite et moyenne série pour l'aéronautique et le ferroviaire. Nos 35 collaborateurs disposent de douze centres cinq axes. Certification ISO 9001. Actualités : 3 mars 2025, un nouveau tour arrive.", DETAILS),
        ("company", "Léa Garnier", "Portfolio, À propos, Contact", "Graphiste et illustratrice. Indépendante depuis 2016, j'imagine des identités visuelles, des affiches et des livres. Ils m'ont fait confiance : une brasserie, un festival de jazz, deux éditeurs. Un projet ? Écrivez-moi et parlons-en.", ""),
        ("company", "Souffle & Sens", "Accueil, La sophrologie, Qui suis-je, Blog, Contact", "Retrouver le calme. Après quinze ans comme infirmière, je vous accompagne face au stress et aux troubles du sommeil. Une séance dure une heure, chez moi ou en visio. Derniers articles : Bien respirer, 4 mai 2025. Dormir enfin, 2 avril 2025.", ""),
        ("company", "Ker Net", "Accueil", "Vitres et bureaux. Nettoyage régulier ou ponctuel autour de Vannes. Travail soigné, matériel fourni. Chèques emploi service acceptés.", ""),
        ("company", "Maillot Pro – L'équipementier des clubs", "Football, Rugby, Handball, Boutiques clubs, Devis", "Habillez vos licenciés. Nous floquons les maillots de 300 clubs et associations, des U7 aux seniors. Vos bénévoles gagnent du temps : vos adhérents commandent en ligne et nous livrons avant le championnat. Tarifs dégressifs, logos des sponsors inclus.", DETAILS),
        ("company", "Civiweb – Sites internet pour les mairies", "Solution, Fonctionnalités, Tarifs, Références, Démo", "Le site de votre commune en un mois. Publiez délibérations, arrêtés et comptes rendus du conseil municipal sans effort. Vos habitants font leurs démarches d'état civil et d'urbanisme en ligne. Déjà 140 maires et secrétaires de mairie clients. Demandez une démonstration.", DETAILS),
        ("company", "Jardins Vidal", "Accueil, Blog, Réalisations, Contact", "Les conseils du paysagiste. Tailler ses rosiers. Publié le 3 mars 2025. 2 commentaires. Lire la suite Semer un gazon. Publié le 9 avril 2025. Lire la suite. Pailler. Publié le 2 mai 2025. Arroser moins. Publié le 6 juin 2025. Archives. Catégories. Nous créons et entretenons votre jardin. Devis gratuit.", DETAILS),
        ("company", "Iron Club", "Le club, Planning, Coachs, Abonnements", "Ta salle à Niort. 800 m² de musculation et de cardio ouverts de 6 h à 23 h à nos adhérents. 29,90 € par mois sans engagement, sans frais d'adhésion. Rejoins nos 900 membres : ta première séance est offerte.", DETAILS),
        ("company", "Voirie Berthier", "Métiers, Chantiers, Matériel, Contact", "Travaux publics. Nous réalisons voirie, assainissement et réseaux pour les communes et communautés de communes. Mairie de Lussan : parvis de la salle des fêtes. Ville de Bagnols : cour de l'école. Commune de Goudargues : cimetière. Une entreprise familiale de 22 salariés.", DETAILS),
        ("company", "Immo des Gaves", "Acheter, Louer, Vendre, Estimation", "Toutes nos annonces en Béarn. Rechercher par ville, filtrer par budget. 86 résultats. Maison à Orthez, 189 000 €. Voir la fiche. Appartement à Pau, 120 000 €. Voir la fiche. Notre agence estime votre bien gratuitement.", DETAILS),
        ("council", "Saint-Aubin-des-Prés", "Accueil, Le village, Vie locale, Infos pratiques, Contact", "Bienvenue. Nos 412 Aubinois vivent entre bocage et rivière. La route du moulin sera barrée du 3 au 7 mars. Le ramassage des encombrants est reporté. Le compte rendu de la dernière séance du conseil est affiché. Le secrétariat est ouvert le mardi et le vendredi. Le maire reçoit sur rendez-vous.", DETAILS),
        ("council", "Terres de Brenne", "Le territoire, Compétences, Déchets, Petite enfance, Entreprendre", "Vingt-deux communes, un projet. Les élus communautaires ont voté le budget le 4 avril. Assainissement, piscine, zones d'activités : retrouvez les services de l'intercommunalité. Marchés publics et délibérations.", DETAILS),
        ("association", "Les Godillots du Ventoux", "Accueil, Programme, Photos, Nous rejoindre", "Marcher ensemble. Nous sommes quatre-vingts à randonner le jeudi et le dimanche, encadrés par nos animateurs. Départ en covoiturage du parking du stade. Deux sorties d'essai avant de prendre la licence. La galette suivra l'AG du 14 janvier.", ""),
        ("association", "ESV Basket", "Équipes, Calendrier, Résultats, Boutique, Partenaires", "Allez les verts. Belle victoire des U15 filles samedi, 54 à 41. Les seniors se déplacent à Cholet. Les entraînements reprennent le 2 septembre au gymnase. Merci aux parents qui tiennent la buvette.", DETAILS),
        ("association", "Quatre Pattes sans Toit", "Nos protégés, Familles d'accueil, Aider, Contact", "Ils attendent une famille. Nous recueillons les chats errants, les stérilisons et les proposons à l'adoption. Nous ne vivons que de votre générosité. Collecte de croquettes samedi. Minette, deux ans, est adoptable.", ""),
        ("association", "Cantabile", "Le chœur, Répertoire, Concerts, Espace choristes", "Chanter à Blois. Quarante choristes répètent le mardi soir sous la direction d'Hélène Roy. Nous cherchons des ténors ; il n'est pas nécessaire de lire la musique. Prochain concert à l'église Saint-Nicolas, entrée libre.", ""),
        ("media", "Dans ma cocotte", "Entrées, Plats, Desserts, Index, À propos", "Mes recettes de tous les jours. Gratin de courge, 3 novembre 2024. Un plat doudou que mes enfants réclament. Tarte fine aux pommes, 27 octobre 2024. Je la tiens de ma grand-mère. 8 commentaires. Recevez les nouvelles recettes par e-mail.", ""),
        ("media", "Notes de Paul", "Posts, Tags, About", "Notes. 2025-02-11 Sauvegarder son serveur avec rsync 2024-12-03 Pourquoi j'ai quitté les réseaux. 2024-10-19 Un clavier fait maison. 2024-08-02 Lectures d'été Flux RSS", ""),
        ("directory", "Producteurs d'ici", "Carte, Catégories, Proposer un producteur", "Mangez local en Anjou. 214 fermes recensées près de chez vous. Maraîchers (54), Fromagers (31), Vignerons (62), Apiculteurs (18). Vous êtes producteur ? L'inscription est gratuite.", ""),
        ("directory", "MonOstéo", "Paris, Lyon, Marseille, Espace praticien", "Trouvez votre ostéopathe. Consultez les profils et les avis de 9 000 praticiens, et prenez rendez-vous. Recherche par ville ou par spécialité. Vous êtes praticien ? Créez votre fiche.", ""),
        ("other", "Camille Roy", "À propos, Formation, Expériences, Projets", "Élève ingénieure. En deuxième année à Toulouse, je cherche un stage de six mois en traitement du signal. Compétences : Python, C, Matlab. Anglais courant. Centres d'intérêt : escalade, piano.", ""),
        ("other", "tinyplot", "Documentation, Installation, Exemples, GitHub", "Des graphiques dans le terminal. Une bibliothèque libre et légère, sans dépendance. pip install tinyplot. La version 2.1 corrige plusieurs bugs. Les contributions sont bienvenues.", ""),
        ("other", "Les Foulées du Canal", "Parcours, Inscriptions, Règlement, Résultats", "12e édition, le 5 octobre. Deux courses de 5 et 10 km et une marche ouverte à tous. Retrait des dossards dès 8 h. Ravitaillement à mi-parcours. Les organisateurs remercient leurs partenaires.", ""),
    ],
)  # fmt: skip
def test_a_site_that_never_says_what_it_is_is_told_by_its_vocabulary(kind, title, menu, text, details):
    assert site(title, menu, text, details).kind == kind


def test_words_count_for_more_in_the_menu_than_in_the_text():
    assert site("Les Lucioles", "Adhérer, Agenda", "Bienvenue.").kind == "association"
    assert site("Les Lucioles", "Accueil", "Adhérer. Agenda.").kind == "company"


def test_the_reason_gives_the_weightiest_features_first():
    assert site("Les Lucioles", "Adhérer", "Nos bénévoles. Tombola.").kind_reason == "“adherer”, “benevole”, “tombola”"


def test_the_firms_that_a_directory_lists_are_not_its_own():
    listing = "<h2>Vasseur</h2><p>3 rue Haute, 33430 Bazas - 05 36 49 56 78 - SIREN 000 956 789</p>"
    reading = site("Annuaire des artisans", "Plombiers", listing)
    assert [(fact.role) for fact in reading.phones + reading.identifiers] == ["own", "other", "other"]
