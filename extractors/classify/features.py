"""How each kind of site declares itself, as flattened text. Lists of phrases are parted by "|"."""

import re
from typing import NamedTuple

from extractors.model import SiteKind


class Signs(NamedTuple):
    name: re.Pattern[str]  # in the site's name, title or description
    status: list[str]  # in its legal notice or at the foot of its home page
    types: frozenset[str]  # schema.org
    domain: re.Pattern[str]


def _signs(*, name: str, status: str, types: str, domain: str) -> Signs:
    return Signs(re.compile(name), status.split("|"), frozenset(types.split()), re.compile(domain))


_COMPANY = _signs(
    name=r"\b(?:sarl|sasu?|eurl|entreprise|artisan|ets|cabinet|avocats?|notaires?|restaurant|hotel(?! de ville)"
    r"|agence|garage|boulangerie|pharmacie|taxi|salon|traiteur|auto-ecole|gite|camping|boutique|coach|bar|tabac"
    r"|scop|brasserie|pizzeria|salle de (?:sport|fitness)|freelance|photographe|institut|studio|osteopathe"
    r"|architecte)\b",
    status="au capital|capital social|entreprise individuelle|entrepreneur individuel|-entrepreneur|-entreprise|rcs "
    "| earl | gaec | eurl ",
    types="LocalBusiness Store Restaurant ProfessionalService HomeAndConstructionBusiness HealthClub ExerciseGym Hotel",
    domain=r"sarl|\.(?:pro|shop)$",
)
_COUNCIL = _signs(
    name=r"^(?:bienvenue (?:a|sur|dans) (?:le site (?:officiel |internet )?de )?)?(?:la )?(?:mairie\b"
    r"|(?:commune|ville) d[eu']|communaute (?:de communes|d'agglomeration|urbaine)|conseil (?:departemental|regional))"
    r"|site (?:officiel |internet |web )?(?:de la )?(?:mairie|commune|ville|municipalite)\b",
    status="qualite de maire|publication le maire|par la mairie d|par la commune d|par la ville d"
    "|editeur mairie|editeur commune"
    "|editeur ville d|site mairie d|site commune d|propriete de la commune|propriete de la mairie"
    "|propriete de la ville",
    types="CityHall GovernmentOrganization GovernmentOffice",
    domain=r"(?:^|\.)(?:mairie|ville-|commune-|agglo)",
)
_ASSOCIATION = _signs(
    name=r"^(?:bienvenue (?:a|au|sur le site d[eu]) )?(?:l'|la |le |les |une )?(?:association|asso|amicale|federation"
    r"|comite (?:des fetes|de|d'|departemental)|amis d[eu]|foyer rural|union sportive|fondation(?! et)|paroisse|ligue"
    r"|collectif (?:des?|pour|citoyen)|harmonie municipale|fanfare|bde|repair cafe|fab.?lab|ensemble (?:paroissial"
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
    types="NewsMediaOrganization Blog Periodical RadioStation PodcastSeries NewsArticle",
    domain=r"blogspot|over-blog|canalblog|(?:^|[.-])(?:blog|actu|journal|mag\b|news)",
)
_OTHER = _signs(
    name=r"^(?:l'|le |la )?(?:universite|lycee|college|ecole (?:primaire|maternelle|elementaire|publique)|ministere"
    r"|prefecture|academie de (?!danse|musique)|centre hospitalier|chambre d(?:e commerce|e metiers|'agriculture)"
    r"|forum d|wiki)|page perso|site perso|genealogie (?:de|famille)|curriculum vitae|^cv\b|^mariage de "
    r"|municipales 20",
    status="etablissement public|site personnel",
    types="CollegeOrUniversity HighSchool MiddleSchool ElementarySchool DiscussionForumPosting",
    domain=r"\.gouv\.fr$|(?:^|\.)(?:univ|ac)-",
)
SIGNS: dict[SiteKind, Signs] = {
    "company": _COMPANY,
    "council": _COUNCIL,
    "association": _ASSOCIATION,
    "directory": _DIRECTORY,
    "media": _MEDIA,
    "other": _OTHER,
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
