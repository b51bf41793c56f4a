"""The wording of the sentence or label that leads to a value. All patterns match flattened text."""

import re

from extractors.fields.addresses.grammar import one_of
from extractors.roles.cues import HOSTS

_PREMISES = one_of(
    "siege adresse atelier boutique magasin agence bureau cabinet showroom show-room etablissement local locaux depot"
    " entrepot usine antenne annexe succursale laboratoire labo fournil cave caveau chai ferme exploitation studio"
    " point-de-vente point-de-retrait site-de-production plateforme comptoir permanence pepiniere serre carriere"
)
_DEPARTMENTS = one_of(
    "service pole standard accueil secretariat direction comptabilite facturation sav devis commande reservation"
    " urgence astreinte depannage support assistance hotline ligne numero recrutement candidature export vente"
    " renseignement information info contact secteur site unite livraison retrait courrier reception reclamation"
    " piece location espace-pro"
)
# Those whom a firm deals with, and the trades that it sends its customers to.
_ROLES = one_of(
    "distributeur diffuseur revendeur depositaire importateur grossiste concessionnaire fournisseur fabricant"
    " constructeur producteur eleveur partenaire sous-traitant prestataire transporteur confrere consoeur consour"
    " collegue remplacant successeur repreneur voisin ami copain correspondant installateur reparateur depanneur"
    " franchiseur maison-mere bailleur syndic assureur courtier banque factor garant notaire avocat huissier"
    " commissaire expert-comptable architecte geometre plombier electricien serrurier chauffagiste ascensoriste"
    " veterinaire traiteur photographe graphiste imprimeur taxi attache-de-presse attachee-de-presse tourneur"
    " organisateur conciergerie centrale-de-reservation cooperative hebergeur"
)
_PUBLIC_BODIES = one_of(
    "mairie prefecture sous-prefecture gendarmerie commissariat tribunal ministere ambassade consulat"
    " office-de-tourisme office-du-tourisme conseil-departemental conseil-regional conseil-general"
    " communaute-de-communes communaute-d'agglomeration maison-departementale direction-departementale"
    " direction-regionale chambre-de-commerce chambre-de-metiers chambre-des-metiers chambre-d'agriculture"
    " centre-hospitalier hopital chu ccas cpam caf msa mdph urssaf ars ddpp dreal dreets spanc adil enedis"
    " mission-locale france-travail pole-emploi comite-des-fetes salle-des-fetes dechetterie decheterie"
    " france-renov chambre-syndicale crematorium cimetiere autorite federation syndicat"
)
_MONTH = r"(?:janvier|fevrier|mars|avril|mai|juin|juillet|aout|septembre|octobre|novembre|decembre)"

BARE_LABEL = re.compile(
    r"(?:[^a-z]|\b(?:t|f|n|tel|telephone|fax|telecopie|port|portable|mob|mobile|fixe|e?-?mail|courriel|adresse|ou|et"
    r"|au|a|le|par|sire[nt]|rcs|tva|fr|france|joignable|contact)\b)*+"
)
CLAIM = re.compile(
    rf"\b(?:(?:notre|nos|mon|ma|mes) (?:\w+ )?(?:{_PREMISES}|equipe|service|standard|ligne|numero|secretariat"
    rf"|portable|fax"
    r"|restaurant|salon|site|centre|garage|ecole|salle|gite|maison(?!.mere))[sx]?\b(?! (?:partenaire|voisin|d'avocat"
    r"|de com|web|comptable))"
    rf"|(?:second|deuxieme|nouvel|nouveau)(?:le|e)? (?:{_PREMISES})\b|je me deplace|j'exerce|vous (?:repond"
    rf"|conseille au)"
    r"|(?:nous|me|m') ?(?:contacter|joindre|ecrire|appeler|(?:re)?trouver|telephoner|rendre visite|voir)"
    r"|(?:contactez|appelez|ecrivez|retrouvez|joignez|envoyez|telephonez|prevenez|rejoignez)[- ](?:nous|moi)"
    r"|(?:vous|je|nous) (?:accueill|recoi|recev|consult[eo](?!z))\w+|(?:sommes|suis) (?:\w+ )?(?:situe|installe|base"
    r"|present|joignable)|nouve(?:lle adresse|au numero|aux locaux)|demenag\w+ (?:au|a)\b|chez (?:nous|moi)\b)"
)
# It opens the sentence, and holds whatever name follows: "Usine : Nuagerie Industrie".
OWN_LABEL = re.compile(
    r"\W*(?:siege|adresse|usine|antenne|annexe|succursale|entrepot|show-?room|bureaux?|secteur|atelier(?= ?:))\b"
    r"(?![^:,]*(?:partenaire|utile|etudes|controle|presse| d[eu] (?:notre|nos|mon|la|l')))"
)
PREMISES = re.compile(
    rf"\b(?:{_PREMISES}|retraits?|retours?|courrier|livraisons?|consultations?|lettre|cheque|reclamation|acces"
    rf"|entree|ouvr\w+|ouvert\w*)[sx]?\b"
)
DEPARTMENT = re.compile(rf"(?:l[ea] |l')?(?:{_PREMISES}|{_DEPARTMENTS})[sx]?\b")
STAFF = re.compile(
    r"\b(?:direct(?:eur|rice)|responsable|gerante?|commerciale?|chef|associee?|assistante?|secretaire|conseill[ei]re?"
    r"|technicien|chargee? d|fondat(?:eur|rice)|conduct(?:eur|rice)|ligne directe|interlocut\w+|votre contact"
    r"|comptabilite|secretariat)\b"
)
INVITATION = re.compile(
    r"\b(?:\w{3,}ez|reserv\w+|command\w+|devis|inscri\w+|rendez-vous|rdv|renseign\w+|ecrire|ou par)\b"
)

ROLE = re.compile(
    r"\b(?<!vous etes )(?P<pointed>(?:notre|nos|mon|ma|mes|son|leur|(?:chez|aupres d[eu']|contactez|appelez|voyez"
    r"|voir|par)"
    rf"(?: ?(?:le|la|l'|un|une|votre))?) ?(?:\w+ )?)?(?P<noun>{_ROLES})e?s?\b"
)
OWN_STATUS = re.compile(r" (?:agreee?|officiel|exclusif|certifie|independant|de la marque)\b")
PUBLIC_BODY = re.compile(rf"(?<![\w-])(?:{_PUBLIC_BODIES})\b|\b(?:(?:{HOSTS})\b|info.service)")
REFERRAL = re.compile(
    r"\b(?:chez|aupres d|(?:conseill|recommand)(?:e|ons)\b|adressez-vous|s'adresser|voyez|fai\w+ (?:appel|venir)"
    r"|travaill\w+ avec|(?:confie|cede|delegue|sous-traite|vendu)e?s? a|(?:orient|renvo)\w+ vers"
    r"|(?:assure|gere|distribue|diffuse|realise|effectue|organise|repris|fabrique|commercialise|tenu|represente"
    r"|imprime|controle|delivre|finance|traite|livre)e?s? (?:\w+ )?par\b)"
)
CREDIT = re.compile(
    r"\b(?:(?:site(?: web| internet)?|design|textes|videos?) ?:"
    r"|(?:photo(?:graphie)?s|illustrations?|logo|graphisme|direction artistique)(?: ?:|(?: est| sont)? (?:de|par)\b))"
)
ABSENCE = re.compile(r"\b(?:pendant (?:nos|mes|les) (?:conges|vacances)|(?:notre|mon|nos|mes|d') ?absences?)\b")
# "Appelez la fourrière"; the firm's own departments and people are told from it afterwards.
SENT_TO = re.compile(r"\b(?:contactez|appelez|aupres de|adressez-vous a) (?:l[ea] |l'|votre )(?P<noun>[a-z]{5,})")
IN_HOUSE = re.compile("equipe|patron|portable|restaurant|salon|garage|entreprise|societe|ecole|hotel|camping|maison")
DISCLAIMER = re.compile(
    r"\b(?:ne pas confondre|homonyme|(?:aucun|sans) (?:lien|rapport) avec|n'engage (?:pas|en rien)"
    r"|independante? (?:de|pour) la (?:societe|marque))"
)
TO_STAFF = re.compile("aupres|adressez|s'adresser|voyez|assure|gere|tenu|represente|traite")  # if a person follows
LANDMARK = re.compile(
    r"\b(?:face|pres|cote|derriere|devant|proche|pas|proximite|apres|avant|entre|dessus|pied|angle|minutes?|metres"
    r"|arret"
    r"|metro|tram|sortie|direction)(?: (?:a|au|aux|de|du|des|la|le))* (?:l')?\Z"
)
MEMBER = re.compile(
    r"\b(?:adherente?|membre|affiliee?|agreee?|conventionnee?|inscrite?|partenaire)(?: (?:a|au|de|du|la|le"
    r"|par))* (?:l')?\Z"
)
EVENT = re.compile(rf"(?<!depuis le )(?<!partir du )\b(?:\d\d?|1er) {_MONTH}\b")
HISTORY = re.compile(
    r"\ben 19\d\d\b|\bpremiere? (?:atelier|boutique|magasin|local)|\b(?:reference|realisation|a vendre|a louer) ?:"
)
DATED = re.compile(rf"{EVENT.pattern}|\b(?:en|de) (?:19|20)\d\d\b")

PAST = re.compile(
    r"\b(?:(?:(?:notre|nos|mon|mes) |^\W*(?:l'|les )?)ancien(?:ne)?s? (?:local|atelier|boutique|magasin|bureau"
    r"|cabinet|agence|depot|site|usine|salon|garage|showroom)|ancien(?:ne)?s? (?:adresse|numero|siege"
    r"|locaux|ligne|fax|e?-?mail|coordonnees)|anciennement(?: situee?s?| installee?s?)?(?= au| rue| ?:| \Z)"
    r"|auparavant|autrefois|precedemment"
    r"|jusqu'en (?:19|20)\d\d|(?:avons|a|ai|ont) quitte|quittons|ne (?:sommes|suis) plus|n'(?:utilisez|appelez|ecrivez"
    r"|envoyez) plus|ne (?:doit|doivent|faut) plus|ne plus (?:utiliser|appeler|ecrire|envoyer)|demenag\w+ du"
    r"|(?:avons|ai) ferme|fermeture definitive)"
)
PRESENT = re.compile(
    r"\b(?:desormais|maintenant|aujourd'hui|nouve(?:au|l|lle|aux)|installer|pour (?:le|la|un|des?)\b|mais)"
)
# After the value.
GONE = re.compile(
    r"[^.;:\d]{0,40}?\b(?:n'(?:est|sont) plus|n'existe plus|ne (?:fonctionne|repond|marche) plus|a ferme|a ete (?:vendu"
    r"|ferme|cede|supprime|resilie)|(?:est|sont) (?:definitivement ferme|fermee?s? (?:definitivement|depuis)))"
)
