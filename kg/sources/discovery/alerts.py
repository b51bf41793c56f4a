"""One alert for each new source, in an Atom feed and through a webhook."""

import uuid
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import httpx

from kg.core.clock import timestamp
from kg.core.files import write_text
from kg.core.http import service_client
from kg.core.progress import log
from kg.core.urls import bare_host
from kg.sources.discovery.crawl_log import LogEntry
from kg.sources.discovery.reading import PageReading
from kg.sources.discovery.scoring import PageScore
from kg.sources.discovery.session import FEED_FILE, Session
from ontologies.errors import ServiceError

FEED_ENTRIES = 500


class Alerts:
    def __init__(self, inquiry: Session) -> None:
        self.inquiry, self.journal = inquiry, inquiry.journal
        self._known = {bare_host(entry.url) for entry in self.journal.entries("example IS NOT NULL")}

    def note(self, entry: LogEntry, reading: PageReading, score: PageScore) -> bool:
        """Whether the page's site is new."""
        if (site := bare_host(entry.url)) in self._known:
            return False
        self._known.add(site)
        alert = {
            "id": _urn(self.inquiry.name, site),
            "profile": self.inquiry.name,
            "site": site,
            "url": entry.url,
            "title": reading.title or site,
            "score": round(score.value, 4),
            "terms": [label for label, _ in score.terms],
            "found": timestamp(),
        }
        if is_new := self.journal.add_alert(site, alert):
            log.info("New source: %s", entry.url)
        return is_new

    def send(self) -> None:
        """What the webhook does not accept is sent again later, under the same `id`."""
        write_feed(self.inquiry)
        if not (webhook := self.inquiry.settings.discovery_webhook):
            return
        try:
            with service_client("The webhook", self.inquiry.settings) as client:
                for site, alert in self.journal.alerts(undelivered=True).items():
                    headers = {"Idempotency-Key": alert["id"]}
                    url = webhook.get_secret_value()
                    client.post(url, json=alert, headers=headers, follow_redirects=False).raise_for_status()
                    self.journal.delivered(site)
        except (ServiceError, httpx.InvalidURL) as error:
            log.warning("%s The alert is kept for the next try.", error)


def write_feed(inquiry: Session) -> None:
    write_text(inquiry.folder / FEED_FILE, feed(inquiry))


def feed(inquiry: Session) -> str:
    alerts = list(inquiry.journal.alerts().values())[::-1][:FEED_ENTRIES]
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = alerts[0]["found"] if alerts else timestamp()
    _fill(root, id=_urn(inquiry.name), title=inquiry.profile.title or inquiry.name, updated=updated)
    _fill(SubElement(root, "author"), name="Enseigne")
    for alert in alerts:
        entry = SubElement(root, "entry")
        _fill(entry, id=alert["id"], title=alert["title"], updated=alert["found"], summary=_summary(alert))
        SubElement(entry, "link", href=alert["url"])
    return tostring(root, encoding="utf-8", xml_declaration=True).decode() + "\n"  # type: ignore[no-any-return]


def _summary(alert: dict[str, Any]) -> str:
    return f"{alert['site']}, {alert['score']:.2f}: {', '.join(alert['terms'])}"


def _fill(parent: Element, **children: str) -> None:
    for name, text in children.items():
        SubElement(parent, name).text = "".join(filter(str.isprintable, text))


def _urn(*names: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, " ".join(["enseigne", *names])).urn
