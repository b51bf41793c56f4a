"""Tries all the outside services at once, and reports in a form that can be pasted into a public bug report."""

import platform
import queue
import re
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Literal
from urllib.parse import unquote
from urllib.request import getproxies

from pydantic import SecretStr

from kg.core.http import QUICK_SECONDS, UnexpectedReply, reachable
from kg.core.settings import Settings
from kg.sources.open_lists import check_settings
from kg.tools.doctor.checks import Check, checks
from ontologies.errors import EnseigneError, OfflineError

GRACE = 1.5  # a check may make several requests, so its deadline is this many time-outs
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


def diagnose(settings: Settings) -> DoctorReport:
    """What each service that these settings may use answers."""
    check_settings(settings)
    timeout = settings.service_timeout if "service_timeout" in settings.model_fields_set else QUICK_SECONDS
    hurried = settings.model_copy(update={"service_timeout": timeout, "service_retries": 0})
    wanted, answers = checks(settings), queue.SimpleQueue[Finding]()
    for check in wanted:
        # A server that drips its reply never times out, and only a daemon thread can be left behind.
        threading.Thread(target=lambda check=check: answers.put(_run(check, hurried)), daemon=True).start()
    deadline, found = time.monotonic() + timeout * GRACE, {}
    with suppress(queue.Empty):
        for _ in wanted:
            finding = answers.get(timeout=max(0, deadline - time.monotonic()))
            found[finding.name] = finding
    silence = f"No whole answer within {timeout * GRACE:.0f} s."
    return DoctorReport([*(found.get(check.name) or _failure(check, silence) for check in wanted), *_remarks(settings)])


def _run(check: Check, settings: Settings) -> Finding:
    try:
        if reachable(check.url(settings), settings):
            return Finding(check.name, "ok", redacted(check.probe(settings), settings))
    except OfflineError:  # redirected beyond loopback
        pass
    except UnexpectedReply as doubt:
        return Finding(check.name, "note", str(doubt))
    except EnseigneError as error:
        return _failure(check, redacted(str(error), settings))
    except Exception as error:  # whatever one service sends, the others are still reported
        return _failure(check, f"Its address or its reply could not be read ({type(error).__name__}).")
    return Finding(check.name, "skipped", "Not asked, because of --offline.")


def _failure(check: Check, reason: str) -> Finding:
    return Finding(check.name, "failed", reason, check.cost, check.remedy)


def _remarks(settings: Settings) -> Iterator[Finding]:
    if "https" in getproxies():
        yield Finding(
            "Proxy",
            "note",
            "Services are asked through a proxy, but firms' sites are crawled directly.",
            "If direct connections are blocked, every site is unreachable.",
            "Build from a network that allows them.",
        )
    if not settings.contact and "user_agent" not in settings.model_fields_set:
        yield Finding(
            "Contact",
            "note",
            "Requests name nobody to write to.",
            "Webmasters cannot reach you, and some open lists may refuse you.",
            "Set ENSEIGNE_CONTACT to your e-mail address or web page.",
        )
