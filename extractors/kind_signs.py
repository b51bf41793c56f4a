"""The signs of each kind of site, as flattened text."""

import re
from typing import NamedTuple

from extractors.findings import SiteKind


class Signs(NamedTuple):
    name: re.Pattern[str]  # in the site's name, title or description
    status: re.Pattern[str]  # in its legal notice or footer
    types: frozenset[str]  # schema.org
    domain: re.Pattern[str] | None
    phrases: tuple[str, ...]  # on the home page, and weightier in a link


def _signs(name: str, status: str, types: str, domain: str, phrases: str) -> Signs:
    return Signs(
        re.compile(name),
        re.compile(status),
        frozenset(types.split()),
        re.compile(domain) if domain else None,
        tuple(phrases.split("|")),
    )


COMPANY = _signs(
    r"\b(?:sarl|sasu?|eurl|entreprise|artisan|ets|cabinet|avocats?|notaires?|restaurant|hotel(?! de ville)|boutique"
    r"|agence|garage|boulangerie|pharmacie|taxi|salon|traiteur|auto-ecole|gite|camping|discotheque|coach)\b",
    r"au capital|capital social|entreprise individuelle|entrepreneur individuel|(?:auto|micro)-? ?entrepr|rcs ",
    "LocalBusiness Store Restaurant ProfessionalService HomeAndConstructionBusiness HealthClub ExerciseGym Hotel",
    "",
    "devis|nos services|nos prestations|nos realisations|nos produits|savoir-faire|notre entreprise|nos clients|panier"
    "|prendre rendez-vous|notre societe|nos tarifs|conditions generales de vente|seance d'essai",
)

SIGNS: dict[SiteKind, Signs] = {
    "council": _signs(
        r"^(?:bienvenue (?:a|sur|dans) (?:le site (?:officiel |internet )?de )?)?(?:la )?(?:mairie\b|(?:commune"
        r"|ville) d[eu']|communaute (?:de communes|d'agglomeration|urbaine)|conseil (?:departemental|regional)"
        r"|hotel de ville)|site (?:officiel |internet |web )?(?:de la )?(?:mairie|commune|ville|municipalite)\b",
        r"publication ?:?[^\n]{0,50}\bmaire\b|(?:edite par|editeur ?:?|propriete de)\s(?:la )?(?:mairie|commune"
        r"|ville) d",
        "CityHall GovernmentOrganization GovernmentOffice",
        r"(?:^|\.)(?:mairie|ville-|commune-|cc-|agglo)",
        "conseil municipal|conseils municipaux|mot du maire|etat civil|etat-civil|bulletin municipal|vie municipale"
        "|demarches|les elus|vos elus|deliberations|arretes|ccas|salle des fetes|periscolaire|urbanisme|la mairie"
        "|notre commune|vie associative|conseil communautaire|ordures menageres|intercommunal|equipe municipale"
        "|services municipaux|listes electorales|cantine",
    ),
    "association": _signs(
        r"^(?:bienvenue (?:a|au|sur le site d[eu]) )?(?:l'|la |le |les |une )?(?:association|asso|amicale|federation"
        r"|comite (?:des fetes|de|d'|departemental)|amis d[eu]|foyer rural|union sportive|fondation|paroisse|ligue"
        r"|collectif|chorale|syndicat|mjc|centre social|amap|ape|club (?:de|des|d'))\b"
        r"|\b(?:football|tennis|judo|rugby|basket|handball|velo|cyclo|moto|aero|ski|photo|rotary|lions)[- ]?club\b"
        r"|site (?:officiel )?(?:de l'association|du club)|\bassociation (?:loi|sportive|culturelle|de|d'|pour|qui)\b",
        r"loi (?:de |du 1er juillet )?1901|but non lucratif|\brna\b|\bw\d{9}\b|association (?:declaree|reconnue|regie)"
        r"|(?:edite par|editeur ?:?|propriete de)\s(?:l')?association",
        "NGO SportsOrganization SportsTeam Church",
        r"\.asso\.fr$|(?:^|\.)asso(?:ciation)?[-.]|clubeo|footeo|sportsregions|assoconnect",
        "adherer|adhesion|adherent|benevol|faire un don|assemblee generale|cotisation|l'association|notre association"
        "|helloasso|statuts|conseil d'administration|le bureau\n|devenir membre|nous soutenir|licencies|le club|du club"
        "|nos actions|championnat|tresorier|mot du president|vie associative|seniors|tournoi|sponsors",
    ),
    "directory": _signs(
        r"\b(?:annuaires?|comparateur|pages jaunes|petites annonces|repertoire des|guide des|portail des"
        r"|plateforme (?:de mise en relation|qui|pour trouver)|mise en relation|marketplace|directory)\b"
        r"|\b(?:trouve[rz]|compare[rz]) (?:un|une|les?|des) (?:bons? |meilleure?s? )?(?:artisan|pro|entreprise"
        r"|commerce|devis)|\bles (?:\d+ )?meilleure?s \w+ (?:a|de|pres)\b|^top \d+|^liste des"
        r"|chiffre d'affaires, |bilans? gratuit",
        r"(?:service|plateforme) de mise en relation|annuaire (?:en ligne|de professionnels|gratuit|independant)",
        "",
        r"annuaire",
        "annuaire|inscrire mon|inscrire votre|inscrivez votre|ajouter mon |ajouter votre |ajouter un etablissement"
        "|ajouter une entreprise|referencer mon|referencer votre|referencez|revendiquer|c'est votre entreprise"
        "|vous etes un pro|vous etes pro|vous etes artisan|etes-vous le proprietaire|voir la fiche|afficher le numero"
        "|par departement|par ville|par region|par categorie|toutes les villes|autour de moi|comparez|jusqu'a 3 devis"
        "|jusqu'a 5 devis|mise en relation|mettons en relation|professionnels references|entreprises referencees"
        "|professionnels verifies|artisans verifies|deposer une annonce|proposer un site|entreprises similaires"
        "|voir le profil|trouvez un|trouver un|rechercher un|resultats pour|signaler une erreur|creer ma fiche"
        "|votre fiche",
    ),
    "media": _signs(
        r"^(?:le |la |l'|mon |un )?(?:blog|journal|magazine|webzine|gazette|quotidien|hebdo|media|podcast|radio|revue"
        r"|carnet|chroniques?|actu)\b|\b(?:toute l'(?:actu|info)\w*|l'actualite (?:de|du|des|en|locale)|actualites? et"
        r"|webzine|blog (?:de|d'|sur|perso|cuisine|voyage|lifestyle)|(?:media|magazine|journal) (?:en ligne|independant"
        r"|local|de|d'|du|des)|site d'(?:information|actualite)s?|infos? en (?:direct|continu))",
        r"cppap|commission paritaire|\bissn\b|service de presse en ligne|redact(?:eur|rice) en chef|blog personnel"
        r"|a titre non professionnel",
        "NewsMediaOrganization Blog Periodical RadioStation PodcastSeries NewsArticle",
        r"blogspot|over-blog|canalblog|(?:^|[.-])(?:blog|actu|journal|mag|news)",
        "a la une|derniers articles|articles recents|tous les articles|lire l'article|lire la suite|la redaction"
        "|faits divers|s'abonner|abonnez-vous|publie le|poste le|min de lecture|commentaires|rubriques|archives"
        "|chronique|interview|podcast|les plus lus|articles populaires|editorial|politique\n|economie\n|culture\n"
        "|sports\n|reportage|articles plus anciens|reserve aux abonnes|categories\n|episode|flux rss",
    ),
    "other": _signs(
        r"^(?:l'|le |la )?(?:universite|lycee|college|ecole (?:primaire|maternelle|elementaire|publique)|ministere"
        r"|prefecture|academie de|centre hospitalier|chambre d(?:e commerce|e metiers|'agriculture)|forum d|wiki)"
        r"|page perso|site perso|genealogie de|curriculum vitae|^cv\b",
        r"etablissement public|site personnel",
        "CollegeOrUniversity HighSchool MiddleSchool ElementarySchool DiscussionForumPosting",
        r"\.gouv\.fr$|(?:^|\.)(?:univ|ac)-",
        "vie scolaire|pronote|parcoursup|services de l'etat|republique francaise|derniers messages|mes loisirs",
    ),
}

EMPTY_SHELL = re.compile(
    r"(?:domaine?(?: name)?|\.(?:fr|com|net|org|eu|example))(?: \S+\.\w+)? (?:est|is|may be|peut etre|est peut-etre) "
    r"(?:a vendre|en vente|for sale|parked|parque|gare|expire\w*|disponible a la vente|available for)"
    r"|(?:ce|this) (?:nom de )?domaine?(?: name)?(?: \S+\.\w+)? (?:est|a ete|a bien ete|vient d'etre|is|has|was)"
    r"(?: been| deja| bien| just| recently)? (?:enregistre|reserve|cree|registered|disponible|expire|suspend)"
    r"|nom de domaine (?:a vendre|en vente|expire|reserve)|a expire\b.{0,40}domaine|domaine a expire"
    r"|domain (?:for sale|parking)|(?:achete[rz]|acquerir) ce (?:nom de )?domaine\b(?! viticole)"
    r"|buy this domain|parked (?:free|domain)|page (?:de )?parking|sedo\b|dan\.com|afternic|hugedomains"
    r"|parkingcrew|dovendi|votre (?:nom de )?domaine a (?:bien )?ete|welcome to nginx"
    r"|apache2? .{0,20}(?:default|test) page|^it works ?!|^index of /|iis windows|default (?:web ?site )?page"
    r"|page par defaut|(?:account|site|website|compte) (?:has been |is |a ete |est )?suspend|site not (?:found"
    r"|installed)|site non (?:installe|configure)|there isn't a github pages|bienvenue (?:chez|sur) (?:ovh"
    r"|votre hebergement)|future home of|(?:ceci est|this is) (?:votre premier article|your first post)",
    re.M,
)
HOLDING_PAGE = re.compile(
    r"(?:en|under) (?:cours de )?(?:construction|maintenance|refonte|creation|travaux)|coming soon|maintenance mode"
    r"|bientot (?:disponible|en ligne|de retour)|arrive (?:tres )?bientot|prochainement|\b40[34]\b|\b50[023]\b"
    r"|not found|forbidden|introuvable|indisponible|unavailable|n'existe plus|n'est plus (?:disponible"
    r"|en ligne)|access denied|just a moment|site (?:est )?(?:ferme|desactive)|lorem ipsum|recherches associees"
    r"|related (?:searches|links)"
)
