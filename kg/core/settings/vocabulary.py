"""Settings of the vocabularies' publishers."""

from pydantic import BaseModel, Field

_INSEE_FILES = "https://www.insee.fr/fr/statistiques/fichier/"


class VocabularySettings(BaseModel):
    insee_sparql_url: str = Field(
        "https://rdf.insee.fr/sparql", description="INSEE's endpoint: labels, notes and links of NAF and CPF."
    )
    naf_url: str = Field(
        _INSEE_FILES + "2120875/int_courts_naf_rev_2.xls", description="NAF rev. 2, if the endpoint fails."
    )
    naf2025_url: str = Field(
        _INSEE_FILES + "8617910/Structure%20NAF%202025%20Maj%202026-10.xlsx",
        description="NAF 2025, if the endpoint fails. INSEE renames this file at each update.",
    )
    cpf_url: str = Field(
        _INSEE_FILES + "2399243/cpf2015_liste_n6.xls", description="CPF's subcategories, if the endpoint fails."
    )
    naf_correspondence_url: str = Field(
        _INSEE_FILES + "8617910/Correspondances_NAFrev2-NAF2025.xlsx", description="NAF rev. 2 to NAF 2025."
    )
    rome_url: str = Field(
        "https://api.francetravail.fr/api-nomenclatureemploi/v1/open-data/csv", description="ROME, as zipped CSV."
    )
    reasoner_timeout: float = Field(120, gt=0, description="Seconds that `vocab check` gives the OWL reasoner.")
