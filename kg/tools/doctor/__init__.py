"""Tries each outside service, all at once, and reports on them."""

import queue
import threading
import time
from contextlib import suppress
from urllib.request import getproxies

from kg.core.http import QUICK_SECONDS, UnexpectedReply, reachable
from kg.core.settings import Settings
from kg.sources.open_lists import check_settings
from kg.tools.doctor.checks import Check, checks
from kg.tools.doctor.report import DoctorReport, Finding, redacted
from ontologies.errors import EnseigneError, OfflineError

__all__ = ["DoctorReport", "Finding", "diagnose"]

GRACE = 1.5  # a check may make several requests, so its deadline is this many time-outs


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


def _remarks(settings: Settings) -> list[Finding]:
    remarks = []
    if "https" in getproxies():
        remarks.append(
            Finding(
                "Proxy",
                "note",
                "Services are asked through a proxy, but firms' sites are crawled directly.",
                "If direct connections are blocked, every site is unreachable.",
                "Build from a network that allows them.",
            )
        )
    if not settings.contact and "user_agent" not in settings.model_fields_set:
        remarks.append(
            Finding(
                "Contact",
                "note",
                "Requests name nobody to write to.",
                "Webmasters cannot reach you, and Wikidata or Overpass may refuse you.",
                "Set ENSEIGNE_CONTACT to your e-mail address or web page.",
            )
        )
    return remarks
