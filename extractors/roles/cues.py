"""The wording that says whose details follow. All patterns match flattened text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from extractors.model import Role
from extractors.text.patterns import START, arranged


class Cue(NamedTuple):
    role: Role
    party: str
    start: int
    end: int
    weak: bool = False  # a host's section has a publication director too


class CueFinder:
    def __init__(self, others: Sequence[tuple[str, str]], own: str, weakly_own: str) -> None:
        """`others` pairs each party with its wording. Wordings that start alike keep their order of precedence."""
        wordings = [
            *(((party, False), wording) for party, wording in others),
            (("", False), own),
            (("", True), weakly_own),
        ]
        body, self._meanings = arranged(wordings)
        self._pattern = re.compile(rf"(?<![a-z])(?:(?=[a-z1])|^|(?<=[.|;-] )){body}")

    def cues(self, flat: str) -> list[Cue]:
        found = []
        for match in self._pattern.finditer(flat):
            party, weak = self._meanings[(match.lastindex or 0) - 1]
            found.append(Cue("other" if party else "own", party, *match.span(), weak))
        return found


HOSTS = (
    r"ovh\w*|ionos|1 ?(?:&|and) ?1|gandi|o2switch|lws|ligne web services|scaleway|online sas|amen sas|infomaniak|wix"
    r"|hostinger|planethoster|ikoula|nuxit|alwaysdata|netlify|vercel|github|cloudflare|shopify|squarespace|jimdo"
    r"|webflow|automattic|godaddy|hetzner|amazon web|aws|google (?:france|ireland|llc|inc|cloud)|solocal|linkeo"
    r"|simplebo|e-monsite|sitew|webador|weebly|local\.fr|wizishop|oxatis|clever cloud|scalingo|phpnet|ex2"
)
_INSURERS = r"axa|allianz|maaf|mma|generali|groupama|smabtp|macsf|hiscox|galian|socaf|cegc|qbe|matmut|macif|maif"
_SITE = r"(?:du|de ce|de notre|des?) (?:present )?sites?"
_LABEL_END = r"(?= ?[:/&,]| et | -|[ .]*$)"
_MAKING = r"(?:realisation|conception|creation|developpement|design|graphisme|integration|maintenance|referencement)"
_MADE = r"(?:realise|concu|cree|developpe|propulse|designe|imagine|maintenu|reference|fabrique|mis en ligne)e?s?"

_ANYWHERE = {
    "the host": rf"hebergeur (?:{_SITE}|web)|hebergement (?:{_SITE}|web|internet)"
    rf"|sites?\b.{{0,60}}?\bheberges?\b(?!(?: \w+)?,)"
    r"|hebergeur ?:|heberge (?:par|chez)|hosted (?:by|on|with)|hosting|web ?host",
    "the web agency": rf"(?:sites?|web)\b.{{0,50}}?\b{_MADE}\b.{{0,40}}?\b(?:par|avec)\b|{START}{_MADE} (?:par|avec)\b"
    rf"|{_MAKING}(?: et \w+)? (?:{_SITE}|web|graphique|technique|internet)|web ?master|web ?design\w*"
    r"|agence (?:web|digitale|conseil|de com\w*)|(?:designed|developed|powered|built|made|created|website|site) by"
    rf"|{START}(?:une )?{_MAKING} ?:(?! ?$| \d)",
    "a photographer": r"credits? (?:photo|icono|image|illustr)\w*|photos? ?(?::|©|par\b)|photo credits?",
    "a mediator": r"mediat(?:eur|rice)s?\b|mediation (?:de la )?conso|cm2c|medicys|cnpm|ombudsman|mediator",
    "an authority": r"cnil\b(?! ?(?:sous|n°|:? ?\d{6}))|commission nationale|acpr|autorite (?:de controle|des marches)"
    r"|dgccrf|bloctel|opposetel|defenseur des droits|supervisory authority",
    "an emergency service": r"samu\b|pompiers|anti-? ?poisons?|(?:pharmacie|medecin|veterinaire|dentiste)s? de garde"
    r"|sos (?:medecins?|amitie|mains?)|numeros (?:utiles|d'urgence)|info service|urgence securite gaz"
    r"|grdf|odeur de gaz|urgences? (?:psychiatriques?|du ch|de l'hopital|dentaires)|(?:service|numero) de garde"
    r"|(?:ligne|numero) (?:national|d'ecoute)|suicide ecoute",
}
_LEGAL = {
    "the host": rf"hebergeurs?\b|heberge(?:e|s|es)? (?:sur|en|aupres|gratuitement(?!,))"
    rf"|{START}(?:l')?hebergements?{_LABEL_END}|hebergement (?:est|assure|des donnees)|d'hebergement ?:"
    rf"|stockage direct|{START}host{_LABEL_END}|(?:{HOSTS})\b",
    "the web agency": rf"{START}(?:{_MAKING}|credits?|createur|concepteur|developpeur|realisateur|graphiste|agence)"
    rf"{_LABEL_END}|(?:createur|concepteur|developpeur|realisateur) (?:{_SITE}|web)|{_MADE} par\b"
    rf"|(?<!le )(?<!du )(?<!au )prestataires?\b|prestataire (?:technique|informatique|d'hebergement)"
    rf"|sous-traitants?\b|responsable technique|{_MAKING}\b.{{0,50}}?\b(?:assuree?s?|confiee?s?) (?:par|a)\b"
    rf"|{_MAKING} de (?:son|leur) site|(?:est )?une {_MAKING} d[eu']|{START}{_MAKING} \w+(?: (?:et|&) \w+)?$",
    "a network": r"carte (?:professionnelle )?.{0,40}?detenue par|(?:du|au) reseau\b|mandataire (?:independant )?de"
    r"|agent (?:commercial|general) (?:independant )?de|titulaire de la carte.{0,20} ?:|franchiseur|filiale d[eu]",
    "an insurer": r"assureur|(?<!en )(?<!des )(?<!agent d')assurances?\b"
    r"|assuree? (?:aupres|chez)|decennale|rc ?pro|responsabilite civile|insure[rd]"
    rf"|insurance|garant(?:ie financiere)?\b|(?:{_INSURERS})\b",
    "a mediator": r"mediation|reglement (?:amiable|extrajudiciaire|en ligne)",
    "an authority": r"ordre (?:national |regional |departemental )?des\b|conseil (?:\w+ )?de l'ordre"
    r"|autorite competente|agence regionale de sante|chambre (?:nationale|departementale|regionale)"
    r"|conseil superieur|orias ?[,(-]|tribunal\b(?! de commerce de [\w -]+ sous)|direction (?:departementale"
    r"|generale|regionale) de|maison d(?:e l'avocat|u barreau)|batonnier"
    r"|certifiee?s? par|organisme (?:certificateur|de certification)",
    "a service provider": r"(?:stripe|paypal|payplug|sumup|doctolib|brevo|sendinblue|mailjet|mailchimp|planity"
    r"|formspree|calendly|emailjs|web3forms|adnov)\b"
    rf"|{START}(?:banque|transporteur){_LABEL_END}"
    r"|(?:paiements?|livraisons?)\b.{0,40}?(?:assure|gere|traite|securise)e?s? par",
}
_ELSEWHERE = {
    "a network": r"(?:mandataire|agent commercial)(?: independant)?e? de la (?:sas|sarl|sa|societe)\b",
    "an insurer": rf"(?:{_INSURERS})(?: assurances?| iard)?(?=(?:,| \(|) ?$)",
    "a place that it tells of": rf"{START}(?:(?:nos|mes|les) )?(?:(?:dernier|prochain)e?s )?(?:realisations|chantiers"
    r"|biens|annonces|temoignages|avis clients|evenements|dates|actualites)\b|prochains (?:salons|marches)"
    r"|ils nous (?:font|ont fait) confiance|parc des expo\w*|(?:mariage|ceremonie|reportage) (?:au|a la) $"
    rf"|{START}(?:parking|stationnement)\b(?! (?:gratuit|prive|client|facile|sur place))[^,.:]{{0,25}}, $"
    r"|(?:vers|depuis|desservons) (?:le |la |l')(?:centre hospitalier|hopital|clinique|gare|aeroport)",
    "a partner": rf"{START}(?:(?:nos|notre|les|mes|our) )?(?:partenaires?|partners?|fournisseurs?|producteurs"
    rf"|revendeurs?|distributeurs|sponsors?|confreres?|bonnes adresses|liens utiles|adresses utiles"
    rf"|references)\b(?! (?:de|pour) vo|(?: et \w+)? : $)(?!(?:(?<=partenaire)|(?<=revendeur)) (?:des?|du?|agree"
    rf"|officiel)\b)"
    rf"|(?:notre|nos|mon|ma) (?:partenaire|confrere|consoeur|fournisseur"
    rf"|voisin)|en partenariat avec|nous (?:vous )?recommandons|ou (?:dormir|manger)|aux alentours ?:"
    r"|a proximite ?:|(?:via|par|avec) (?:notre|la|une) cooperative|(?<!agree )gites de france|(?<=\w )assistance ?:",
    "a client": rf"{START}(?:client|maitre d'ouvrage|maitrise d'ouvrage|chantier|architecte){_LABEL_END}"
    r"|chantiers? (?:realise|situe|au|a)\b",
    "a venue": rf"{START}(?:salle (?:des fetes|polyvalente|municipale)|parc des expo\w*|gymnase|stade)\b"
    rf"|{START}parking\b[^,.:]{{0,30}}:"
    r"|(?:aura lieu|se tiendra|se deroulera)",
    "a public service": rf"{START}(?:l'|la |le )?(?:mairie|office d[eu] tourisme|(?:sous-)?prefecture"
    rf"|gendarmerie|police|commissariat|hopital|centre hospitalier|chu|cpam|caf|urssaf|dechet+erie|mdph|agefiph"
    r"|cap emploi|france travail|france renov|anah)\b",
}
_OWN = (
    r"editeur|editrice|edition (?:du|de ce) site|editee?s? par|proprietaire|propriete (?:exclusive )?d[eu]|appartient a"
    r"|exploitee? par|exploitant|identification|identite|informations? (?:legales|generales|sur l'entreprise)"
    r"|pour (?:la |l')(?:societe|entreprise|sarl|sasu?|eurl|earl)\b|collectees par"
    r"|pour le compte d[eu]|presentation du site|responsable d[ue] traitement|delegue a la protection|dpo\b"
    r"|vos droits|ces droits|ce droit|droit d'acces|nous (?:contacter|joindre|ecrire|appeler|trouver"
    r"|rendre visite)|(?:contactez|appelez|ecrivez|retrouvez|joignez)[- ](?:nous|moi)|me (?:contacter|joindre)"
    r"|(?:nos|mes) coordonnees|service clients?|le vendeur|(?:notre|nos) (?:siege|adresse|atelier|boutique"
    r"|magasin|agence|bureau|cabinet|showroom|etablissement|locaux|fax|standard|secretariat)|publisher|published by"
    r"|pour toute (?:question|demande|reclamation|information)|adresse[rz] (?:votre|une|sa) (?:reclamation|demande)"
    r"|(?:vos|une|toute) reclamations? (?:ecrite )?(?:a|par)\b"
    r"|owned (?:and operated )?by|operated by|(?:site|website) owner|(?:contact|call|email) us"
)
_WEAKLY_OWN = (
    r"(?:direct(?:eur|rice|ion)|responsable) (?:de (?:la )?)?(?:publication|redaction|editorial)"
    r"|gerante?\b|^[\d\W]{0,6}(?:contact|l'entreprise|la societe|mentions legales)$"
)
# These introduce the lines below them on any page. Other parties are also trades: a mediator has a site too.
TOLD_PLACE = "a place that it tells of"  # its address is not the owner's, but the phone beside it mostly is
LISTED_PARTIES = ("a partner", "a client", "a public service", "an emergency service", TOLD_PLACE)
# These have neither a mobile phone nor a free mailbox.
INSTITUTIONS = ("the host", "an insurer", "an authority", "a service provider")
# An owner who has one of these trades speaks of it in the words that others use for their suppliers.
TRADES = {
    "the web agency": re.compile(r"agence (?:web|digitale|de com)|creat\w+ de site|web ?(?:master|design)|developpeu"),
    "a photographer": re.compile("photograph"),
    "a mediator": re.compile("mediat(?:eur|rice|ion)"),
    "an insurer": re.compile("assurances|assureur|courtier"),
}
# A firm states these among its own details: "inscrit à l'Ordre des...", "assurance décennale n°...".
CREDENTIALS = ("an insurer", "an authority", "a network")
# Named in passing: the next paragraph is no longer about them.
PASSING = ("a photographer", "a service provider")
OWN_LINE = re.compile(
    r"(?:activites?(?: principale)?|code (?:ape|naf)|ape|naf|objet|profession) ?:|.{0,40}publication (?:et|&|/) "
)
REGISTRATION_LINE = re.compile(r"\n\W{0,3}(?:(?:n°|numero) ?(?:de |d')?)?(?:sire[nt]|immatric|rcs|tva).{0,30}\n?\Z")
ABROAD = re.compile(
    r"\b(?:inc|llc|ltd|gmbh|usa|etats-unis|united states|suisse|allemagne|irlande|chypre|lituanie|github|netlify"
    r"|vercel|wix|hostinger|infomaniak|squarespace|webflow|firebase)\b(?!.*\b(?:ovh|ionos|sas|sarl)\b.*\d{5})",
    re.S,
)
INSURER_DETAILS = re.compile(rf"\b\d{{5}} [a-z]|(?:\b(?:{_INSURERS})\b|[ai]n?ss?ur[ae]|mutuelle).*\Z")
NEW_TOPIC = re.compile(
    r"[\d\W]{0,6}(?:article \d|propriete intellectuelle|donnees|protection|cookies|responsabilite|limitation|liens"
    r"|droit|horaires|conditions|confidentialite|politique)"
)
COMPANY_WORDS = re.compile(r"\b(?:societe|sarl|sas|sasu|eurl|s\.a\.|capital|rcs|siret|siren|siege|agence)\b")
LISTING_PAGE = re.compile(
    r"partenaire|partner|\bliens\b|references|revendeur|points?.de.vente|distributeur|producteur|annuaire|agenda"
    r"|evenement|alentour|environs|tourisme|a.(?:voir|visiter|faire)|bonnes.adresses|utiles|annonce|chantier"
    r"|realisation|ressources"
)
BRANCHES_PAGE = re.compile(r"agences|magasins|boutiques|etablissements|implantations|cabinets|centres|equipe|adresses")

ON_LEGAL_PAGES = CueFinder([*_ANYWHERE.items(), *_LEGAL.items()], _OWN, _WEAKLY_OWN)
ON_OTHER_PAGES = CueFinder([*_ANYWHERE.items(), *_ELSEWHERE.items()], _OWN, _WEAKLY_OWN)
