"""The client of ADEME's data-fair server, which holds the present RGE list and its history."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import httpx

from kg.core.http import require
from kg.sources.open_lists.source import ListRow, PublicFirms, in_batches
from ontologies.errors import ServiceError

PAGE = 10_000  # rows, the most that it gives
BATCH = 100  # SIRENs in a query; the reply repeats the query in a header, which proxies keep short
MOST_BATCHES = 25
TRIAL = "siret:(3* OR 4*)"  # a filter for `doctor`


def firm_filters(firms: PublicFirms) -> list[str]:
    """Queries in Lucene's syntax: a few firms by SIREN, many by department. The rows may hold other firms too."""
    if len(by_siren := _by_siren(firms.sirens)) <= MOST_BATCHES:
        return by_siren
    postcodes = sorted({"20" if code in ("2A", "2B") else code for code in firms.area.departments})
    return [*(f"code_postal:{start}*" for start in postcodes), *_by_siren(firms.sirens - firms.area.seated)]


def _by_siren(sirens: Iterable[str]) -> list[str]:
    return [f"siret:({' OR '.join(f'{siren}*' for siren in batch)})" for batch in in_batches(sirens, BATCH)]


def lines(
    client: httpx.Client, address: str, name: str, columns: Sequence[str], query: str = "", size: int = PAGE
) -> Iterator[list[ListRow]]:
    """Page after page, with these columns alone."""
    asked = {"format": "csv", "size": str(size), "select": ",".join(columns)} | ({"qs": query} if query else {})
    url: httpx.URL | None = httpx.URL(address).copy_merge_params(asked)
    seen = set()
    while url and url not in seen:
        seen.add(url)
        reply = client.get(url).raise_for_status()
        if reply.content.strip() or len(seen) == 1:  # a full last page may be followed by an empty one
            yield _parse(reply.content, name, columns)
        following = reply.links.get("next", {}).get("url")
        url = reply.url.join(following) if following else None


def _parse(content: bytes, name: str, columns: Sequence[str]) -> list[ListRow]:
    try:
        header, *rows = filter(None, csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), strict=True))
    except (csv.Error, ValueError):
        raise ServiceError(f"{name} sent an empty or cut reply.") from None
    if any(len(row) != len(header) for row in rows):
        raise ServiceError(f"{name} sent a cut reply.")
    require(columns, header, name)
    positions = {column: header.index(column) for column in columns}
    return [{column: row[position] for column, position in positions.items()} for row in rows]
