"""The words by which trades name themselves in shop names and domains."""

from ontologies.text import words

# NAF code prefix -> words, commonest first. The longest prefix wins.
_TABLE = """
01 ferme | 01.21 domaine chateau vignobles champagne | 01.30 pepinieres | 01.43 haras elevage ecuries | 01.49 elevage
02 bois | 03 huitres | 10.13 charcuterie | 10.51 fromagerie | 10.71 boulangerie patisserie maison
10.71D patisserie maison | 10.82 chocolaterie chocolats | 11.01 distillerie | 11.02 domaine champagne cave
11.05 brasserie biere | 13 atelier | 14 atelier couture | 16 menuiserie bois | 16.10 scierie | 18 imprimerie
23.70 marbrerie | 25 metallerie industrie | 25.62 mecanique usinage | 31 ebenisterie meubles | 32.12 bijoux
32.50 laboratoire | 33 maintenance | 35 energie | 37 assainissement | 38 recyclage environnement
41.1 promotion immobilier | 41.2 construction maisons batiment | 42 tp | 43 batiment renovation
43.12 tp terrassement | 43.21 electricite elec electricien | 43.22 plomberie chauffage plombier | 43.29 isolation
43.31 platrerie plaquiste | 43.32 menuiserie menuisier | 43.32B serrurerie metallerie menuiserie
43.33 carrelage sols | 43.34 peinture peintre decoration | 43.91A charpente charpentier couverture
43.91B couverture toiture couvreur | 43.99A etancheite | 43.99C maconnerie construction batiment
45 garage auto automobiles | 45.20 garage carrosserie auto | 45.40 motos moto | 46 distribution | 47 boutique
47.11 epicerie | 47.21 primeur | 47.22 boucherie maison | 47.23 poissonnerie | 47.24 boulangerie | 47.25 cave vins
47.26 tabac | 47.29 fromagerie epicerie | 47.41 informatique | 47.52 quincaillerie materiaux | 47.59 meubles cuisines
47.61 librairie | 47.64 sport cycles | 47.72 chaussures | 47.73 pharmacie | 47.75 parfumerie | 47.76 fleurs fleuriste
47.77 bijouterie | 47.78A optique opticien | 47.79 antiquites brocante | 49 transports transport | 49.32 taxi vtc
49.39 autocars voyages | 49.42 demenagement demenagements | 52 logistique | 55.1 hotel | 55.2 gite residence domaine
55.3 camping | 55.9 residence | 56.1 restaurant | 56.10C restaurant pizzeria pizza | 56.2 traiteur | 56.3 bar cafe
58 editions | 59 productions films studio | 62 informatique | 64 finance | 66 assurances patrimoine
68 immobilier immo agence | 69.1 avocat avocats notaires cabinet | 69.2 cabinet expertise comptable | 70 conseil
70.21 agence communication | 71.11 architecte architecture architectes | 71.12 ingenierie | 71.12A geometre
71.20 diagnostic controle | 73 agence communication | 74.1 design studio | 74.2 photographe photo studio
74.3 traduction | 75 veterinaire clinique | 77 location | 78 interim rh | 79 voyages | 80 securite
81 nettoyage proprete services | 81.3 paysage paysagiste jardins elagage | 82 services | 85 ecole formation
85.5 formation | 85.53 auto-ecole | 86.1 clinique hopital | 86.2 cabinet docteur dr | 86.23 dentiste cabinet dr
86.90A ambulances ambulance | 86.90B laboratoire | 86.90D infirmiere cabinet | 86.90E osteopathe kine cabinet
86.90F psychologue sophrologue | 87 ehpad residence | 88 services | 88.91 creche | 90 compagnie atelier | 93 club
95 depannage | 96.01 pressing | 96.02A coiffure salon | 96.02B institut beaute | 96.03 pompes-funebres pf | 96.04 spa
"""
BY_ACTIVITY = {
    code: tuple(names)
    for line in _TABLE.strip().splitlines()
    for code, *names in (entry.split() for entry in line.split("|"))
}
# Words that say what a firm is or does, never which firm it is.
COMMON = frozenset(word for names in BY_ACTIVITY.values() for name in names for word in words(name)) | frozenset(
    [
        "accueil",
        "agencement",
        "amenagement",
        "artisan",
        "artisanal",
        "associes",
        "auberge",
        "bienvenue",
        "bistrot",
        "caravaning",
        "centre",
        "charpentes",
        "chambres",
        "climatisation",
        "coiffeur",
        "commerce",
        "constructions",
        "creperie",
        "espace",
        "fille",
        "fils",
        "france",
        "freres",
        "general",
        "generale",
        "group",
        "groupe",
        "holding",
        "hostellerie",
        "hotes",
        "hotellerie",
        "international",
        "jardin",
        "magasin",
        "maitre",
        "menuiseries",
        "multiservices",
        "municipal",
        "officiel",
        "osteopathie",
        "paysages",
        "pere",
        "pro",
        "ravalement",
        "relais",
        "restauration",
        "service",
        "site",
        "snack",
        "solutions",
        "taxis",
        "toitures",
        "tourisme",
        "travaux",
        "vacances",
        "verandas",
        "village",
        "zinguerie",
    ]
)


def trade_words(activity: str) -> tuple[str, ...]:
    prefixes = (activity[:length] for length in range(len(activity), 1, -1))
    return next((BY_ACTIVITY[prefix] for prefix in prefixes if prefix in BY_ACTIVITY), ())
