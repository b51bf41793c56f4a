"""The core ontology: the `ens:` terms."""

from collections.abc import Iterator
from pathlib import Path

from ontologies.rdf_files import read_statements
from ontologies.statements import Statement, line

CORE_FILE = Path(__file__).parent / "core.ttl"


def core_statements() -> list[Statement]:
    return read_statements(CORE_FILE)


def core_ntriples() -> Iterator[str]:
    return map(line, core_statements())
