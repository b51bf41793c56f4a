import shutil
import subprocess
from pathlib import Path

import pytest

from ontologies.loading.layers import CORE_FILE

OWL_API = Path("/usr/share/java/owlapi-distribution.jar")
PROGRAM = Path(__file__).parents[1] / "support" / "Profile.java"


def violations(path):
    command = ["java", "-cp", OWL_API.parent / "*", PROGRAM, path]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.mark.skipif(not OWL_API.exists() or not shutil.which("javac"), reason="needs Debian's libowlapi-java and a JDK")
def test_the_core_ontology_is_owl_2_dl(tmp_path):
    assert violations(CORE_FILE) == ""
    dated = tmp_path / "dated.ttl"
    dated.write_bytes(CORE_FILE.read_bytes() + b"ens:websiteStaleSince rdfs:range xsd:date .\n")
    assert "date" in violations(dated)
