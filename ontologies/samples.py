"""Sample wording: for each NAF subclass, what the sites of a few different firms would say. It is model-written."""

from pathlib import Path
from typing import NamedTuple

WORDING = Path(__file__).parent / "wording"


class Sample(NamedTuple):
    activity: str
    products: list[str]
    jobs: list[str]
    title: str
    text: str


def samples() -> list[Sample]:
    lines = (line for file in sorted(WORDING.glob("*.txt")) for line in file.read_text(encoding="utf-8").splitlines())
    return [_sample(line) for line in lines if not line.startswith("#")]


def _sample(line: str) -> Sample:
    codes, title, text = line.split(" | ")
    activity, *others = codes.split()
    return Sample(activity, [c for c in others if c[0].isdigit()], [c for c in others if c[0].isalpha()], title, text)
