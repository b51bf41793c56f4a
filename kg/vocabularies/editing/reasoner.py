"""OWL consistency, by the HermiT reasoner that owlready2 carries. It runs apart, so that it can be stopped."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from kg.core.settings import Settings
from ontologies.editing.integrity import Problem
from ontologies.loading.layers import core_statements
from ontologies.namespaces import W3ID
from ontologies.rdf.statements import CLASS, DCT, LABEL, ONTOLOGY, OWL, SKOS, TYPE, XKOS, Statement, line

_ONTOLOGY = W3ID + "ontology/all"
# owlready2 would fetch an import, and load the Python module that one of its own annotations names.
_LEFT_OUT = (OWL + "imports", "http://www.lesfleursdunormal.fr/", SKOS, XKOS, DCT, LABEL)


def logical_problems(statements: list[Statement], settings: Settings) -> list[Problem]:
    """The contradictions that the reasoner finds, or a warning if it could not finish."""
    classes = {subject for subject, predicate, value in statements if (predicate, value) == (TYPE, CLASS)}
    axioms = [
        (subject, predicate, value)
        for subject, predicate, value in dict.fromkeys([*core_statements(), *statements])
        if not predicate.startswith(_LEFT_OUT) and value != ONTOLOGY
        # owlready2 cannot hold a class that is an individual too.
        if not (predicate == TYPE and subject in classes and value != CLASS)
    ]
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "axioms.nt")
        path.write_text("".join(map(line, [(_ONTOLOGY, TYPE, ONTOLOGY), *axioms])), encoding="utf-8")
        command = [sys.executable, "-m", __name__, str(path)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                answer, complaint = process.communicate(timeout=settings.reasoner_timeout)
            except subprocess.TimeoutExpired:
                for running in [*psutil.Process(process.pid).children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        running.kill()
                return [_unchecked(f"the reasoner was stopped after {settings.reasoner_timeout:g} s")]
    if process.returncode:
        lines = complaint.decode(errors="replace").strip().splitlines()
        return [_unchecked(next((text for text in lines if "Exception" in text), lines[-1] if lines else "it failed"))]
    if (unsatisfiable := json.loads(answer)) is None:
        return [Problem("error", "inconsistent", _ONTOLOGY, "is inconsistent: its axioms contradict each other")]
    return [
        Problem("error", "unsatisfiable", iri, "can have no member: its axioms contradict") for iri in unsatisfiable
    ]


def _unchecked(reason: str) -> Problem:
    return Problem("warning", "reasoner", _ONTOLOGY, f"could not be checked for consistency: {reason}")


def _unsatisfiable_classes(path: Path) -> list[str] | None:
    """None if the ontology as a whole is inconsistent."""
    import owlready2

    world = owlready2.World()
    with path.open("rb") as file:
        world.get_ontology(_ONTOLOGY).load(fileobj=file, format="ntriples")
    try:
        owlready2.sync_reasoner_hermit(world, debug=0, ignore_unsupported_datatypes=True)
    except owlready2.OwlReadyInconsistentOntologyError:
        return None
    return [found.iri for found in world.inconsistent_classes() if found is not owlready2.Nothing]


if __name__ == "__main__":
    print(json.dumps(_unsatisfiable_classes(Path(sys.argv[1]))))
