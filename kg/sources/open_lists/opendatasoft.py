"""The client of Opendatasoft's exports, on which the state publishes its directory and its legal notices."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import httpx

from kg.core.http import require
from ontologies.errors import ServiceError

Record = dict[str, Any]


def export(client: httpx.Client, address: str, name: str, fields: Sequence[str], where: str) -> list[Record]:
    """An export has no pages and no cap. It is one JSON list, so a cut one cannot pass for whole."""
    url = httpx.URL(address).copy_merge_params({"select": ",".join(fields), "where": where})
    records = client.get(url).raise_for_status().json()
    if not isinstance(records, list):
        raise ServiceError(f"{name} sent something other than a list of records.")
    for record in records[:1]:
        require(fields, record, f"{name}'s record")
    return records


def among(field: str, values: Iterable[str]) -> str:
    return f"{field} in ({','.join(map(json.dumps, values))})"


def entries(value: str | Record | list[Record] | None) -> list[Record]:
    """Nested data comes as JSON within a string, and a list of one as its only entry. What is unreadable is empty."""
    try:
        found = json.loads(value) if isinstance(value, str) else value
    except ValueError:
        return []
    return [entry for entry in (found if isinstance(found, list) else [found]) if isinstance(entry, dict)]
