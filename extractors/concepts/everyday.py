"""Words that sites of every trade use. The samples leave most of them out, which would make them look telling."""

from extractors.text.phrase_matcher import matching_key

_GRAMMAR = """ne pas plus ni non sans qui que qu quoi dont quel quelle quand comment pourquoi combien comme mais donc si
    je j me m moi il ils elle elles on nous vous se s y lui eux c ça cela ceux celle chacun chaque autre même quelques
    aucun rien peu beaucoup très trop moins bien mieux aussi encore déjà toujours jamais souvent enfin ici juste seul
    uniquement directement depuis jusqu avant après pendant entre vers sous autour derrière selon aujourd hui n t
    est sont suis sommes êtes était être sera ai as avons avez ont avoir fait fais faisons font faire faut peut pouvez
    peuvent vient viennent viens venez venir dit passe passer prend prendre reste restent voir savoir trouve trouvez
    arrive commence choisir pensez répond souhaitez"""
_TIME_AND_PLACE = """deux trois quatre cinq six sept huit dix onze douze quinze vingt trente cent an année mois semaine
    jour heure h minutes fois matin lundi mardi mercredi jeudi vendredi samedi dimanche janvier février mars avril mai
    juin juillet août septembre octobre novembre décembre rue avenue boulevard bis cedex saint km nord sud ouest paris
    france région alentours environs"""
_FURNITURE = """accueil bienvenue contact contactez appelez écrire envoyer téléphone tél fax mail email adresse horaires
    accès parking mentions légales politique confidentialité cookies droits réservés page faq questions fréquentes infos
    informations propos actualités découvrez nom prénom message formulaire merci suivez facebook instagram whatsapp www
    com fr sarl sas siret siren rcs euro ht ttc partir gratuit gratuitement offert possible
    équipe écoute qualité sérieux réactivité dynamique confiance expérience passion valeurs satisfaction engagement
    meilleur bon vrai nouveau dernier client avis société histoire"""

EVERYDAY = frozenset(matching_key(f"{_GRAMMAR} {_TIME_AND_PLACE} {_FURNITURE}"))
