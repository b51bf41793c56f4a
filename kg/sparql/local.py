"""Queries a workspace from this process, with no server and no limits; and the example queries."""

import difflib
import json
import re
from collections.abc import Callable
from pathlib import Path

from kg.core.files import data_folder
from kg.core.settings import Settings, load_settings
from kg.core.workspace import Workspace
from kg.graph.queries import Select, Values, app_query
from kg.graph.snapshots import current_snapshot
from kg.sparql.evaluate import evaluate
from kg.sparql.jobs import JSON_RESULTS, Answer, QueryJob, QueryTarget, source_for
from ontologies.errors import InputError

QUERY_LIKE = re.compile(r"[{<]|^\s*(describe|drop|clear)\s", re.IGNORECASE)


def query(
    workspace: Workspace,
    query_or_file: str | Path,
    settings: Settings | None = None,
    table_type: str = JSON_RESULTS,
    graph_type: str = "text/turtle",
) -> Answer:
    """Runs a query given as text, as a file or by an example's name. `Answer.body` is in one of the two types."""
    text = query_text(query_or_file)
    snapshot = current_snapshot(workspace)
    snapshot.check_intact()
    source = source_for(snapshot, settings or load_settings(workspace.root), personal=True)
    return evaluate(QueryJob(source._replace(max_bytes=None), text, table_type, graph_type))


def select_through(run: Callable[[QueryJob], Answer], target: QueryTarget) -> Select:
    """Runs the application's own queries on that target, embedded or external: in this process or in a worker."""

    def select(name: str, /, **values: Values) -> list[dict[str, str]]:
        answer = run(QueryJob(target._replace(max_bytes=None), app_query(name, **values), trusted=True))
        rows = json.loads(answer.body)["results"]["bindings"]
        return [{variable: term["value"] for variable, term in row.items()} for row in rows]

    return select


def query_text(given: str | Path) -> str:
    if isinstance(given, str) and QUERY_LIKE.search(given) and not given.endswith(".rq"):
        return given
    path, examples = Path(given), example_files()
    if not path.is_file():
        name = str(given).removesuffix(".rq")
        if name not in examples:
            close = difflib.get_close_matches(name, examples, 1)
            hint = f"Did you mean {close[0]}?" if close else "`enseigne query --examples` lists them."
            raise InputError(f"{str(given)[:200]!r} is not a query, a file or an example. {hint}")
        path = examples[name]
    return decode(path.read_bytes(), str(path))


def decode(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{name} is not in UTF-8, as SPARQL requires. Save it again with that encoding.") from None


def example_files() -> dict[str, Path]:
    """By name. Those that call other endpoints come last."""
    folders = (data_folder("sparql") / name for name in ("examples", "federated"))
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.rq"))}
