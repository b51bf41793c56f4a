"""The fields read from a registry file, with their headers: SIRENE's first, then those of exports and of people."""

from collections.abc import Mapping, Sequence

from kg.core.tabular import header_key
from ontologies.errors import InputError

_FIRM = {
    "siren": "siren; n° siren; no siren; num siren; numéro siren; numéro de siren; code siren; siren entreprise",
    "name": "denominationUniteLegale; Dénomination de l'unité légale; raison sociale; dénomination; "
    "dénomination sociale; nom_raison_sociale; nom complet; nom entreprise; nom de l'entreprise; nom de la société; "
    "nom société; entreprise; société; legal name; company name; company; name",
    "last_name": "nom",
    "birth_name": "nomUniteLegale; Nom de la personne physique",
    "usage_name": "nomUsageUniteLegale; Nom d'usage de la personne physique",
    "first_name": "prenomUsuelUniteLegale; prenom1UniteLegale; Prénom usuel de la personne physique; prénom",
    "acronym": "sigleUniteLegale; Sigle de l'unité légale; sigle",
    "trade_name": "denominationUsuelle1UniteLegale; Dénomination usuelle de l'unité légale 1",
    "trade_name_2": "denominationUsuelle2UniteLegale; Dénomination usuelle de l'unité légale 2",
    "trade_name_3": "denominationUsuelle3UniteLegale; Dénomination usuelle de l'unité légale 3",
    "legal_category": "categorieJuridiqueUniteLegale; Catégorie juridique de l'unité légale; catégorie juridique; "
    "nature juridique; code forme juridique; forme juridique",
    "size_category": "categorieEntreprise; Catégorie de l'entreprise",
    "head_nic": "nicSiegeUniteLegale; NIC du siège de l'unité légale",
    "head_siret": "SIRET du siège de l'unité légale; siret siège; siret du siège",
    "firm_status": "etatAdministratifUniteLegale; Etat administratif de l'unité légale",
    "firm_diffusion": "statutDiffusionUniteLegale; Statut de diffusion de l'unité légale",
    "firm_created": "dateCreationUniteLegale; Date de création de l'unité légale",
    "firm_staff_band": "trancheEffectifsUniteLegale; Tranche de l'effectif de l'unité légale",
    "firm_activity": "activitePrincipaleUniteLegale; Activité principale de l'unité légale",
    "firm_nomenclature": "nomenclatureActivitePrincipaleUniteLegale; "
    "Nomenclature de l'activité principale de l'unité légale",
    "firm_activity_2025": "activitePrincipaleNAF25UniteLegale",
    "manager": "dirigeant; nom dirigeant; nom du dirigeant; gérant; représentant légal",
    "manager_first_name": "prénom dirigeant; prénom du dirigeant",
    "manager_role": "qualité dirigeant; qualité du dirigeant; fonction dirigeant; fonction du dirigeant; qualité",
    "manager_siren": "siren dirigeant; siren du dirigeant",
}
# On a row with no SIRET, these describe the firm.
_ESTABLISHMENT = {
    "siret": "siret; n° siret; no siret; num siret; numéro siret; numéro de siret; code siret; siret établissement; "
    "siren/siret; siret/siren; siren ou siret",
    "nic": "nic",
    "head_office": "etablissementSiege; est siège; siège",
    "status": "etatAdministratifEtablissement; Etat administratif de l'établissement; état administratif; état; statut",
    "diffusion": "statutDiffusionEtablissement; Statut de diffusion de l'établissement; statut diffusion; "
    "statut de diffusion",
    "created": "dateCreationEtablissement; Date de création de l'établissement; date création; date de création; "
    "date immatriculation; date d'immatriculation",
    "staff_band": "trancheEffectifsEtablissement; Tranche de l'effectif de l'établissement; tranche effectif; "
    "tranche effectifs; tranche d'effectif; tranche d'effectifs; tranche_effectif_salarie",
    # OpenDataSoft gives the trades register's code and the NAF code the same header; the second is the NAF code.
    "activity": "activitePrincipaleEtablissement; Activité principale de l'établissement.1; "
    "Activité principale de l'établissement; code naf; code ape; naf; ape; apet; code naf/ape; code ape/naf; "
    "code activité; activité principale",
    "nomenclature": "nomenclatureActivitePrincipaleEtablissement; "
    "Nomenclature de l'activité principale de l'établissement",
    "activity_2025": "activitePrincipaleNAF25Etablissement; activite_principale_naf25; naf 2025; code naf 2025",
    "shop_name": "enseigne1Etablissement; Enseigne de l'établissement 1; enseigne",
    "shop_name_2": "enseigne2Etablissement; Enseigne de l'établissement 2",
    "shop_name_3": "enseigne3Etablissement; Enseigne de l'établissement 3",
    "commercial_name": "denominationUsuelleEtablissement; Dénomination usuelle de l'établissement; nom commercial",
    "address": "adresse; Adresse de l'établissement; adresse complète; adresse postale; adresse 1",
    "supplement": "complementAdresseEtablissement; Complément d'adresse de l'établissement; complément d'adresse; "
    "complément adresse; adresse 2",
    "number": "numeroVoieEtablissement; Numéro de voie de l'établissement; numéro voie; numéro de voie; numéro rue; "
    "numéro de rue; n° voie; n° rue; num voie",
    "repetition": "indiceRepetitionEtablissement; Indice de répétition de l'établissement; indice répétition",
    "street_type": "typeVoieEtablissement; Type de voie de l'établissement; type voie; type de voie",
    "street": "libelleVoieEtablissement; Libellé de la voie de l'établissement; libellé voie; libellé rue; "
    "nom voie; nom de la voie; voie; rue",
    "postcode": "codePostalEtablissement; Code postal de l'établissement; code postal; cp; postal code; zip",
    "town": "libelleCommuneEtablissement; Commune de l'établissement; libellé commune; nom commune; ville; commune; "
    "localité; city",
    "commune_code": "codeCommuneEtablissement; Code commune de l'établissement; code commune; code insee; insee; "
    "code commune insee; code insee commune; plg_code_commune",
    "foreign_town": "libelleCommuneEtrangerEtablissement; Libellé de la commune de l'établissement à l'étranger; "
    "libellé commune étranger; commune étranger; commune étrangère; ville étrangère",
    "country": "libellePaysEtrangerEtablissement; Libellé du pays de l'établissement étranger; "
    "Libellé du pays de l'établissement à l'étranger; libellé pays étranger; pays; libellé pays; nom pays; "
    "nom du pays; pays étranger; pays de l'établissement; pays siège; pays du siège; adresse pays; pays/région; "
    "country; country name; country/region",
    "country_code": "codePaysEtrangerEtablissement; Code du pays de l'établissement étranger; code pays étranger; "
    "code pays; code du pays; code iso pays; code pays iso; pays iso; iso pays; country code; country iso",
    "longitude": "x_longitude; lon; lng; long",
    "latitude": "y_latitude; lat",
    "point": "Géolocalisation de l'établissement; géolocalisation; coordonnées; coordonnées gps",
    "lambert_x": "coordonneeLambertAbscisseEtablissement",
    "lambert_y": "coordonneeLambertOrdonneeEtablissement",
    "point_quality": "qualite_xy",
    "ban_id": "geo_id",
}
HEADERS = {field: spellings.split("; ") for field, spellings in (_FIRM | _ESTABLISHMENT).items()}
FIRM_FIELDS = frozenset(_FIRM) - {"siren"}
NAME_FIELDS = frozenset(["name", "last_name", "birth_name", "usage_name"])
SIGN_FIELDS = frozenset(["trade_name", "shop_name", "commercial_name"])
PLACE_FIELDS = frozenset(["commune_code", "postcode", "town", "address"])

_FIELD_BY_KEY = {header_key(field): field for field in HEADERS} | {
    header_key(spelling): field for field, spellings in HEADERS.items() for spelling in spellings
}


def mapped_fields(columns: Mapping[str, str]) -> dict[str, str]:
    """The user's `field: header` pairs under our field names. A field may go by any of its usual headers."""
    mapped = {}
    for field, header in columns.items():
        if header_key(field) not in _FIELD_BY_KEY:
            raise InputError(f"{field!r} is not a registry field. Map FIELD=HEADER, with one of: {', '.join(HEADERS)}.")
        mapped[_FIELD_BY_KEY[header_key(field)]] = header
    return mapped


def headers_with(mapped: Mapping[str, str], known: Mapping[str, list[str]] = HEADERS) -> dict[str, Sequence[str]]:
    """A mapped header stands alone for its field, and for no other."""
    taken = set(map(header_key, mapped.values()))
    usual = {field: [name for name in names if header_key(name) not in taken] for field, names in known.items()}
    return {**usual, **mapped}
