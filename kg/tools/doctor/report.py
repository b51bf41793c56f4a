"""What the doctor found, in a form that can be pasted into a public bug report."""

import platform
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Literal
from urllib.parse import unquote
from urllib.request import getproxies

from pydantic import SecretStr

from kg.core.settings import Settings

LONGEST_DETAIL = 300
ADDRESS = re.compile(r"\b[a-z][a-z0-9+]*://\S+", re.IGNORECASE)
PATH = re.compile(r"(?<![\w.])(?:[A-Za-z]:\\|\\\\|~?/)[^\s'\"]+(?: [^\s'\"]*[/\\][^\s'\"]*)*")
SECRET_PARTS = re.compile(r"(?<=:)[^/:@][^/]*(?=@)|(?<==)[^&#]+")  # of a URL: its password, and its parameters' values
SHORTEST_SECRET = 4


@dataclass(frozen=True)
class Finding:
    name: str
    status: Literal["ok", "failed", "skipped", "note"]
    detail: str
    cost: str = ""  # to a build
    remedy: str = ""


@dataclass(frozen=True)
class DoctorReport:
    findings: list[Finding]

    @property
    def ok(self) -> bool:
        return all(finding.status != "failed" for finding in self.findings)

    def __str__(self) -> str:
        system = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
        width = max(len(finding.name) for finding in self.findings)
        lines = [f"Enseigne {version('enseigne')}, {system}, {datetime.now(UTC):%Y-%m-%d %H:%M} UTC"]
        for each in self.findings:
            status = "FAILED" if each.status == "failed" else each.status
            lines.append(f"{status:8}{each.name:{width}}  {each.detail} {each.cost} {each.remedy}".rstrip())
        return "\n".join(lines)


def redacted(text: str, settings: Settings) -> str:
    """One line with no key, password, address or path. A service's error may quote what it was sent."""
    values = dict(settings)
    urls = [*getproxies().values(), *(value for name, value in values.items() if name.endswith("_url") and value)]
    secrets = {part for url in urls for part in SECRET_PARTS.findall(url)}
    secrets |= {*map(unquote, secrets), settings.contact or ""}
    secrets |= {value.get_secret_value().strip() for value in values.values() if isinstance(value, SecretStr)}
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, "***")
    text = PATH.sub("(a file)", ADDRESS.sub("(an address)", text))
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())[:LONGEST_DETAIL]
