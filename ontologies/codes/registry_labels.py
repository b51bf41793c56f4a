"""Plain names for the registry's staff bands, size categories and legal categories. The wording is ours."""

from itertools import pairwise

_FEWEST_STAFF = {
    "01": 1, "02": 3, "03": 6, "11": 10, "12": 20, "21": 50, "22": 100,
    "31": 200, "32": 250, "41": 500, "42": 1000, "51": 2000, "52": 5000, "53": 10000,
}  # fmt: skip
STAFF_RANGES: dict[str, tuple[int, int | None]] = {
    "00": (0, 0),
    **{band: (fewest, following - 1) for (band, fewest), (_, following) in pairwise(_FEWEST_STAFF.items())},
    "53": (_FEWEST_STAFF["53"], None),
}

_SIZES = {
    "PME": ("Petite ou moyenne entreprise", "Small or medium-sized firm"),
    "ETI": ("Entreprise de taille intermédiaire", "Mid-sized firm"),
    "GE": ("Grande entreprise", "Large firm"),
}

# INSEE's codes nest: the first digit is level I, the first two level II.
_LEGAL_CATEGORIES = {
    "0": ("Fonds de placement sans personnalité morale", "Investment fund without legal personality"),
    "1": ("Entrepreneur individuel", "Sole trader"),
    "2": ("Groupement privé sans personnalité morale", "Private grouping without legal personality"),
    "21": ("Indivision", "Joint ownership"),
    "22": ("Société créée de fait", "De facto partnership"),
    "23": ("Société en participation", "Undisclosed partnership"),
    "3": ("Personne morale de droit étranger", "Foreign legal entity"),
    "4": ("Personne publique soumise au droit commercial", "Public body under commercial law"),
    "5": ("Société commerciale", "Commercial company"),
    "51": ("Société coopérative commerciale", "Commercial cooperative"),
    "52": ("Société en nom collectif (SNC)", "General partnership (SNC)"),
    "53": ("Société en commandite", "Limited partnership"),
    "54": ("Société à responsabilité limitée (SARL)", "Private limited company (SARL)"),
    "5458": ("Société coopérative de production (SCOP), en SARL", "Workers' cooperative (SCOP), as a SARL"),
    "5485": ("Société d'exercice libéral (SELARL)", "Professional practice company (SELARL)"),
    "5498": ("SARL à associé unique (EURL)", "One-member private limited company (EURL)"),
    "55": ("Société anonyme (SA) à conseil d'administration", "Public limited company (SA) with a board"),
    "56": ("Société anonyme (SA) à directoire", "Public limited company (SA) with a two-tier board"),
    "57": ("Société par actions simplifiée (SAS)", "Simplified joint-stock company (SAS)"),
    "5720": ("SAS à associé unique (SASU)", "One-member simplified joint-stock company (SASU)"),
    "5785": ("Société d'exercice libéral (SELAS)", "Professional practice company (SELAS)"),
    "58": ("Société européenne", "European company"),
    "6": ("Autre personne morale inscrite au registre du commerce", "Other legal entity on the trade register"),
    "61": ("Caisse d'épargne", "Savings bank"),
    "62": ("Groupement d'intérêt économique (GIE)", "Economic interest grouping (GIE)"),
    "63": ("Coopérative agricole", "Agricultural cooperative"),
    "64": ("Société d'assurance mutuelle", "Mutual insurance company"),
    "65": ("Société civile", "Non-trading company"),
    "6533": ("Groupement agricole d'exploitation en commun (GAEC)", "Joint farming group (GAEC)"),
    "6534": ("Groupement foncier agricole (GFA)", "Farmland holding group (GFA)"),
    "6540": ("Société civile immobilière (SCI)", "Property holding company (SCI)"),
    "6589": ("Société civile de moyens (SCM)", "Cost-sharing company (SCM)"),
    "6597": ("Société civile d'exploitation agricole (SCEA)", "Farming company (SCEA)"),
    "6598": ("Exploitation agricole à responsabilité limitée (EARL)", "Limited farming company (EARL)"),
    "7": ("Organisme de droit administratif", "Body under administrative law"),
    "71": ("Administration de l'État", "State administration"),
    "72": ("Collectivité territoriale", "Local authority"),
    "7210": ("Commune", "Commune"),
    "73": ("Établissement public administratif", "Public administrative body"),
    "8": ("Organisme privé spécialisé", "Specialised private body"),
    "81": ("Organisme de protection sociale", "Social security body"),
    "82": ("Organisme mutualiste", "Mutual society"),
    "83": ("Comité d'entreprise", "Works council"),
    "84": ("Organisme professionnel", "Professional body or union"),
    "9": ("Groupement de droit privé", "Private-law grouping"),
    "91": ("Syndicat de propriétaires", "Owners' association"),
    "92": ("Association", "Association"),
    "93": ("Fondation", "Foundation"),
}


def staff_band_label(band: str, lang: str = "fr") -> str | None:
    """None for `NN`, which SIRENE gives both to firms without staff and to those it has no figure for."""
    if band not in STAFF_RANGES:
        return None
    fewest, most = STAFF_RANGES[band]
    if most == 0:
        wordings = ("Aucun salarié", "No employee")
    elif most is None:
        wordings = (f"{fewest:,} salariés ou plus", f"{fewest:,} employees or more")
    else:
        wordings = (f"{fewest:,} à {most:,} salariés", f"{fewest:,} to {most:,} employees")
    return wordings[1] if lang == "en" else wordings[0].replace(",", "\u202f")


def size_category_label(category: str, lang: str = "fr") -> str | None:
    return _SIZES[category][lang == "en"] if category in _SIZES else None


def legal_category_label(code: str, lang: str = "fr") -> str | None:
    """The category's name, or else that of its family."""
    known = (_LEGAL_CATEGORIES[start] for start in (code, code[:2], code[:1]) if start in _LEGAL_CATEGORIES)
    return next((names[lang == "en"] for names in known), None)
