"""Builds the demo, and tells where to look."""

import shlex
from pathlib import Path

from pyoxigraph import QuerySolutions, Store

from kg.api import Enseigne
from kg.core.files import data_folder
from kg.demo.town import write_inputs
from kg.graph.snapshots import Snapshot
from kg.pipeline.attempt import saved_recipe
from kg.pipeline.opening import open_workspace
from kg.pipeline.recipe import DEFAULT_BASE
from kg.pipeline.run import build
from kg.pipeline.summary import snapshot_lines
from ontologies.errors import InputError

QUESTION = "zinc-work-in-pujols"


def build_demo(graph: Enseigne, base: str = DEFAULT_BASE) -> Snapshot:
    workspace = open_workspace(graph.root, create=True)
    inputs = workspace.root / "inputs"
    before = saved_recipe(workspace)
    if before.live or before.sirens or any(inputs not in path.parents for path in before.registry):
        raise InputError(f"{workspace.root} holds real firms. Give the demo a folder of its own with -w.")
    return build(workspace, graph.settings, write_inputs(inputs).model_copy(update={"base_uri": base}))


def tour_lines(snapshot: Snapshot, folder: Path, serving: bool) -> list[str]:
    query = (data_folder("sparql") / "examples" / f"{QUESTION}.rq").read_text(encoding="utf-8")
    answers = Store.read_only(str(snapshot.store_path())).query(query)
    assert isinstance(answers, QuerySolutions)
    lines = [*snapshot_lines(snapshot), "", "Who does zinc work in Pujols-sur-Ciron?"]
    firms = []
    for answer in answers:
        declared = snapshot.vocabulary().by_code("naf", answer["declared"].value)
        firms.append(answer["firm"].value)
        lines += [
            f"  {answer['name'].value}, registered as {answer['declared'].value} ({declared and declared.label})",
            f"  “{answer['quotation'].value}”",
            f"  {answer['page'].value}",
        ]
    here, base = f"-w {shlex.quote(folder.as_posix())}", snapshot.base_uri
    return [
        *lines,
        "",
        "Where to look" + ("" if serving else f", once `enseigne serve {here}` runs") + ":",
        f"  {base}  search and map",
        f"  {base}sparql  SPARQL endpoint and editor",
        *(f"  {firm}  that firm, as a page or as RDF" for firm in firms),
        "From a terminal:",
        f"  enseigne query {QUESTION} {here}",
        f'  enseigne search "zingueur près de Pujols-sur-Ciron" {here}',
        *(f"  enseigne explain {firm.rpartition('/')[2]} {here}" for firm in firms),
    ]
