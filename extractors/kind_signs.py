"""The signs of each kind of site, as flattened text. Lists of phrases are parted by "|"."""

import re
from typing import NamedTuple

from extractors.findings import SiteKind
from ontologies.text import words


class Signs(NamedTuple):
    name: re.Pattern[str]  # in the site's name, title or description
    status: list[str]  # in its legal notice or at the foot of its home page
    telling: list[str]  # on its home page, and seldom on any other kind of site
    usual: list[str]  # on its home page, but on other sites too
    types: frozenset[str]  # schema.org
    domain: re.Pattern[str]


def _signs(*, name: str, status: str, telling: str, usual: str, types: str, domain: str) -> Signs:
    phrases = (text.split("|") for text in (status, telling, usual))
    return Signs(
        re.compile(name), next(phrases), next(phrases), next(phrases), frozenset(types.split()), re.compile(domain)
    )


COMPANY = _signs(
    name=r"\b(?:sarl|sasu?|eurl|entreprise|artisan|ets|cabinet|avocats?|notaires?|restaurant|hotel(?! de ville)"
    r"|agence|garage|boulangerie|pharmacie|taxi|salon|traiteur|auto-ecole|gite|camping|boutique|coach|bar|tabac"
    r"|scop|brasserie|pizzeria|salle de (?:sport|fitness)|freelance|photographe|institut|studio|osteopathe"
    r"|architecte)\b",
    status="au capital|capital social|entreprise individuelle|entrepreneur individuel|-entrepreneur|-entreprise|rcs "
    "| earl | gaec | eurl ",
    telling="devis gratuit|nos prestations|nos realisations|notre entreprise|nos clients|seance d'essai"
    "|sans engagement|reserver une table|mes prestations|mes services|mes tarifs|ajouter au panier",
    usual="devis|nos services|nos produits|savoir-faire|panier|prendre rendez-vous|nos tarifs",
    types="LocalBusiness Store Restaurant ProfessionalService HomeAndConstructionBusiness HealthClub ExerciseGym Hotel",
    domain=r"sarl|\.(?:pro|shop)$",
)
COMMERCE = words(
    """client devis tarif prix command reserv rendez prestation produit livraison vente boutique menu seance
    entreprise artisan cabinet savoir expert specialis intervention qualite mesure offre gamme honoraires agence
    consultation achet architecte immobilier"""
)
_COUNCIL = _signs(
    name=r"^(?:bienvenue (?:a|sur|dans) (?:le site (?:officiel |internet )?de )?)?(?:la )?(?:mairie\b"
    r"|(?:commune|ville) d[eu']|communaute (?:de communes|d'agglomeration|urbaine)|conseil (?:departemental|regional))"
    r"|site (?:officiel |internet |web )?(?:de la )?(?:mairie|commune|ville|municipalite)\b",
    status="qualite de maire|publication le maire|par la mairie d|par la commune d|par la ville d"
    "|editeur mairie|editeur commune"
    "|editeur ville d|site mairie d|site commune d|propriete de la commune|propriete de la mairie"
    "|propriete de la ville",
    telling="conseil municipal|conseils municipaux|mot du maire|bulletin municipal|vie municipale|les elus|vos elus"
    "|ma mairie|votre mairie\n|horaires de la mairie|secretariat de mairie|conseil communautaire|equipe municipale"
    "|services municipaux|listes electorales|arretes municipaux|rendus du conseil|rendu du conseil|rendus des conseils"
    "|\nmairie,|\nmairie de |\nla commune\n|panneaupocket|illiwap|intramuros",
    usual="etat civil|etat-civil|demarches|deliberations|ccas|salle des fetes|periscolaire|urbanisme|la mairie|cantine"
    "|notre commune|vie associative|ordures menageres|intercommunal|habitants|vie pratique|dechets|permanences|le maire"
    "|\nmairie\n|adjoints|communal|\nplu\n|recensement|proces-verbaux|arrete ",
    types="CityHall GovernmentOrganization GovernmentOffice",
    domain=r"(?:^|\.)(?:mairie|ville-|commune-|agglo)",
)
_ASSOCIATION = _signs(
    name=r"^(?:bienvenue (?:a|au|sur le site d[eu]) )?(?:l'|la |le |les |une )?(?:association|asso|amicale|federation"
    r"|comite (?:des fetes|de|d'|departemental)|amis d[eu]|foyer rural|union sportive|fondation(?! et)|paroisse|ligue"
    r"|collectif (?:des?|pour|citoyen)|harmonie municipale|fanfare|bde|repair cafe|fab ?lab|ensemble (?:paroissial"
    r"|vocal)"
    r"|choeur|eglise|diocese|secours (?:populaire|catholique)|mosquee|synagogue|scouts|office d[eu] tourisme"
    r"|festival|cercle|societe (?:de tir|des amis|d'histoire)"
    r"|chorale|syndicat|mjc|centre social|amap|ape|aappma|club (?:de|des|d'))\b"
    r"|\b(?:football|tennis|judo|karate|rugby|basket|handball|volley|velo|cyclo|moto|aero|ski|photo|cine|rotary"
    r"|lions)[- ]?club\b|^(?:us|as|fc|es|asc|rc) .*\b(?:foot|hand|basket|rugby|volley)|\bdu club d"
    r"|site (?:officiel )?(?:de l'association|du club)|\bassociation (?:loi|sportive|culturelle|de|d'|pour|qui)\b",
    status="loi 1901|loi de 1901|juillet 1901|but non lucratif| rna |association declaree|association reconnue"
    "|association regie|edite par l'association|editeur association|site association|propriete de l'association"
    "|juridique association|raison sociale association",
    telling="adherer\n|adhesion\n|adhesions\n|adherez|bulletin d'adhesion|faire un don|faites un don|devenir benevole"
    "|nos benevoles|notre association|l'association\n|helloasso|devenir membre|nous soutenir|licencies"
    "|association creee|association fondee|est une association|au centre social|vie du club|ecole de foot"
    "|\nbenevoles\n|equipe de benevoles|\ndon\n|votre don |recu fiscal|horaires des messes|catechisme"
    "|club affilie|affilie a la f|affiliee a la f|interclubs|musiciens amateurs|bureau des etudiants"
    "|participation libre|\nle bureau\n|notre asso\n|l'asso\n|reconnue d'utilite|association d'interet general"
    "|vos dons|\ndons\n|nous aider\n|cotisation annuelle|theatre amateur|sommes une asso|projet associatif"
    "|devenez adherent|devenir adherent|adherer en ligne|devenez benevole|ses benevoles|des dossards|a adopter\n"
    "|par ses adherents|equipe benevole|carte de membre|forum des associations|affilie ff|nos donateurs|\nle dojo\n",
    usual="adherent|benevol|assemblee generale|cotisation|l'association|statuts|conseil d'administration|le bureau\n"
    "|le club|du club|nos actions|championnat|tresorier|mot du president|seniors|tournoi|sponsors|classement|membres"
    "|licence|adhesion|saison 20|entrainements|creneaux|competitions|certificat medical|repetitions|\nbureau\n"
    "|president |billetterie|programmation\n|avec le soutien|solidaire|paroiss|sacrements|diocese|inscriptions\n"
    "|association |amateur|parrain|resultats\n|equipes\n|e edition|subvention|mecen|permanence|militant",
    types="NGO SportsOrganization SportsTeam Church",
    domain=r"\.asso\.fr$|(?:^|\.)asso(?:ciation)?[-.]|clubeo|footeo|sportsregions|assoconnect",
)
_DIRECTORY = _signs(
    name=r"\b(?:annuaires?|comparateur|pages jaunes|petites annonces|repertoire des|guide des|portail des"
    r"|plateforme (?:de mise en relation|qui|pour trouver)|mise en relation|marketplace|directory)\b"
    r"|\b(?:trouve[rz]|compare[rz]) (?:un|une|les?|des) (?:bons? |meilleure?s? )?(?:artisan|pros?\b|entreprise"
    r"|commerce|devis)|\bles \d+ meilleure?s |^top \d+|^liste des|chiffre d'affaires, |bilans? gratuit",
    status="de mise en relation|annuaire en ligne|annuaire de professionnels|annuaire gratuit|annuaire independant"
    "|intermediaire technique",
    telling="inscrire mon|inscrire votre e|inscrivez votre e|ajouter mon e|ajouter votre e|ajouter un etablissement"
    "|ajouter une entreprise|referencer mon|referencer votre e|referencez votre|revendiquer|c'est votre entreprise"
    "|vous etes artisan|etes-vous le proprietaire|afficher le numero|autour de moi|jusqu'a 3 devis|jusqu'a 4 devis"
    "|jusqu'a 5 devis|mettons en relation|professionnels references|entreprises referencees|restaurants references"
    "|professionnels verifies|artisans verifies|deposer une annonce|proposer un site|entreprises similaires"
    "|creer ma fiche|notre annuaire|trouvez un artisan|trouver un artisan|trouvez un pro|trouver un pro"
    "|recevez 3 devis|comparez les devis|devis de professionnels|professionnels partenaires|proposer une adresse"
    "|ajouter une adresse|ajouter un lieu|s recenses|s repertories|mise en relation gratuite",
    usual="annuaire|vous etes un pro|voir la fiche|par departement|par ville|par region|par categorie|toutes les villes"
    "|comparez|mise en relation|voir le profil|rechercher un|resultats pour|signaler une erreur|votre fiche"
    "|commercants|espace pro\n|filtrer par|pres de chez vous|rejoignez le reseau"
    "| fiches|inscription pro|inscrivez-vous gratuitement|departements\n|villes\n|ajouter un|trouvez le bon",
    types="",
    domain=r"annuaire",
)
_MEDIA = _signs(
    name=r"^(?:le |la |l'|mon |un )?(?:blog|journal|magazine|webzine|gazette|quotidien|hebdo|media|podcast|radio|revue"
    r"|carnets?(?= d)|chroniques?|actu)\b|\b(?:toute l'(?:actu|info)\w*|l'actualite (?:de|du|des|en|locale)"
    r"|actualites? et"
    r"|webzine|blog (?:de|d'|sur|perso|cuisine|voyage|lifestyle)|(?:media|magazine|journal) (?:en ligne|independant"
    r"|local|de|d'|du|des)|site d'(?:information|actualite)s?|infos? en (?:direct|continu))",
    status="cppap|commission paritaire| issn|service de presse en ligne|redacteur en chef|redactrice en chef"
    "|blog personnel|a titre non professionnel",
    telling="faits divers|faits-divers|la redaction\n|par la redaction|les plus lus|reserve aux abonnes"
    "|articles populaires|ecouter le direct|notre media|notre magazine|dernier numero|dernier episode"
    "|un podcast qui|apple podcasts|tous les episodes|journalisme|media independant|\nenquetes\n|sur mon blog"
    "|bienvenue sur notre blog|bienvenue sur ce blog|\ntoute l'actualite d|je partage mes",
    usual="a la une|derniers articles|articles recents|tous les articles|lire l'article|lire la suite|s'abonner"
    "|abonnez-vous|publie le|poste le|min de lecture|commentaires|rubriques|archives|chronique|interview|podcast"
    "|editorial|politique\n|economie\n|culture\n|sports\n|reportage|articles plus anciens|categories\n|episode"
    "|flux rss|newsletter|societe\n|billet du|billets|\nrss\n|\ntags\n|ce blog|redacteurs|dossiers\n|liens affilies"
    "|\nnews\n",
    types="NewsMediaOrganization Blog Periodical RadioStation PodcastSeries NewsArticle",
    domain=r"blogspot|over-blog|canalblog|(?:^|[.-])(?:blog|actu|journal|mag\b|news)",
)
_OTHER = _signs(
    name=r"^(?:l'|le |la )?(?:universite|lycee|college|ecole (?:primaire|maternelle|elementaire|publique)|ministere"
    r"|prefecture|academie de (?!danse|musique)|centre hospitalier|chambre d(?:e commerce|e metiers|'agriculture)"
    r"|forum d|wiki)|page perso|site perso|genealogie (?:de|famille)|curriculum vitae|^cv\b|^mariage de "
    r"|municipales 20",
    status="etablissement public|site personnel",
    telling="vie scolaire|pronote|services de l'etat|derniers messages|modifier le wikicode|nous nous marions"
    "|\nrsvp|confirmer votre presence|recherche une alternance|recherche d'une alternance|recherche d'un stage"
    "|etudiant en |etudiante en |projets scolaires|elections municipales|colistiers|ecole catholique|\nogec"
    "|equipe enseignante|unite mixte de recherche|enseignants-chercheurs",
    usual="parcoursup|republique francaise|mes loisirs|mon cv|projet educatif|liste de mariage|notre liste|votez",
    types="CollegeOrUniversity HighSchool MiddleSchool ElementarySchool DiscussionForumPosting",
    domain=r"\.gouv\.fr$|(?:^|\.)(?:univ|ac)-",
)
SIGNS: dict[SiteKind, Signs] = {
    "council": _COUNCIL,
    "association": _ASSOCIATION,
    "directory": _DIRECTORY,
    "media": _MEDIA,
    "other": _OTHER,
}

RECURRING: dict[SiteKind, tuple[str, ...]] = {
    "council": ("mairie", "municipal"),
    "association": ("l'association", "notre association", "adherent", "benevole"),
}

EMPTY_SHELL = re.compile(
    r"(?:domaine?(?: name)?|\.(?:fr|com|net|org|eu|example)) (?:est|is|may be|peut etre|est peut-etre) "
    r"(?:a vendre|en vente(?! directe)|for sale|parked|parque|expire\w*|disponible a la vente|available for)"
    r"|(?:(?:ce|this) domain|nom de domaine|(?:ce|le|votre) domaine(?= \S+\.\w+ ))(?: name)?(?: \S+\.\w+)? "
    r"(?:est|a ete|a bien ete|vient d'etre|is|has|was)(?: been| deja| bien| just| recently)? "
    r"(?:enregistre|reserve|cree|registered|disponible|expire|suspend)|ce domaine (?:est"
    r"|a ete) (?:deja )?(?:enregistre|reserve)|nom de domaine (?:a vendre|en vente|expire|reserve)"
    r"|domaine a expire|domain (?:for sale|parking)|(?:achete[rz]"
    r"|acquerir) ce (?:nom de )?domaine\b(?! viticole)|buy this domain|parked (?:free|domain)"
    r"|page (?:de )?parking|\bsedo\b|\bdan\.com|afternic|hugedomains|parkingcrew|dovendi"
    r"|votre domaine a (?:bien )?ete|welcome to nginx|apache2? .{0,20}(?:default|test) page|^it works ?!"
    r"|^index of /|iis windows|default (?:web ?site )?page|page par defaut|(?:account|site|website"
    r"|compte) (?:has been |is |a ete |est )?suspend|site not (?:found|installed)|site non (?:installe"
    r"|configure)|there isn't a github pages|future home of|bienvenue (?:chez|sur) (?:ovh|votre hebergement)"
    r"|(?:ceci est|this is) (?:votre premier article|your first post)",
    re.M,
)
HOLDING_PAGE = re.compile(
    r"(?:en|under) (?:cours de )?(?:construction|maintenance|refonte|creation|travaux)|coming soon|maintenance mode"
    r"|bientot (?:disponible|en ligne|de retour)|arrive (?:tres )?bientot|prochainement|\b40[34]\b|\b50[023]\b"
    r"|not found|forbidden|introuvable|indisponible|unavailable|n'existe plus|n'est plus (?:disponible"
    r"|en ligne)|access denied|just a moment|site (?:est )?(?:ferme|desactive)|lorem ipsum|recherches associees"
    r"|related (?:searches|links)"
)
