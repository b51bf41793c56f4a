"""Sample wording: for each NAF subclass, what the sites of a few different firms would say. It is model-written."""

from pathlib import Path
from typing import NamedTuple

WORDING = Path(__file__).parent / "wording"


class Sample(NamedTuple):
    code: str
    title: str
    text: str


def samples() -> list[Sample]:
    lines = (line for file in sorted(WORDING.glob("*.txt")) for line in file.read_text(encoding="utf-8").splitlines())
    return [Sample(*line.split(" | ")) for line in lines if not line.startswith("#")]
