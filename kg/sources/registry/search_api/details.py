"""What Recherche d'entreprises adds to a firm's record, at no further request: its turnover and its labels."""

from collections.abc import Iterator
from typing import Any

from extractors.model import Basis, Evidence, Fact
from kg.sources.registry.cleaning.values import SOLE_TRADER
from kg.sources.registry.columns import COLUMNS

Detail = list[str]  # a kind of fact, a value and a quotation; then "personal", if it is a person's

EXTRACTOR = "registry_search"
FIRM_PAGE = "https://annuaire-entreprises.data.gouv.fr/entreprise/"
LABELS: dict[str, dict[str, str]] = COLUMNS["api_labels"]


def details_of(result: dict[str, Any]) -> list[Detail]:
    """Nothing, for a record that is restricted."""
    return [*_turnover(result), *_labels(result)] if result.get("statut_diffusion") == "O" else []


def _turnover(result: dict[str, Any]) -> Iterator[Detail]:
    """Of the last accounts. Those that were filed as confidential show 0."""
    years = {year: accounts for year, accounts in (result.get("finances") or {}).items() if year.isdigit()}
    if years and isinstance(euros := (years[year := max(years)] or {}).get("ca"), int | float) and euros >= 1:
        written = f"{round(euros):,}".replace(",", " ")
        whose = ["personal"] if result.get("nature_juridique") == SOLE_TRADER else []
        yield ["turnover", str(round(euros)), f"Chiffre d'affaires de l'exercice {year} : {written} €", *whose]


def _labels(result: dict[str, Any]) -> Iterator[Detail]:
    flags = result.get("complements") or {}
    for kind, labels in LABELS.items():
        yield from ([kind, label, ""] for flag, label in labels.items() if flags.get(flag) is True)


def detail_facts(siren: str, details: list[Detail]) -> Iterator[Fact]:
    for kind, value, quote, *whose in details:
        basis: Basis = "certified" if kind == "qualification" else "listed"
        evidence = Evidence(FIRM_PAGE + siren, quote, "", EXTRACTOR, confidence=1.0)
        yield Fact(siren, kind, value, evidence, basis, personal=bool(whose))
