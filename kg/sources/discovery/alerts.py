"""One alert for each new source, in an Atom feed and through a webhook."""

import uuid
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
    def __init__(self, session: Session) -> None:
        self.session, self.crawl_log = session, session.crawl_log
        self._known = {bare_host(entry.url) for entry in self.crawl_log.entries("example IS NOT NULL")}

    def record(self, entry: LogEntry, reading: PageReading, score: PageScore) -> bool:
        """Records an alert if the page's site is new, and says whether it was."""
        if (site := bare_host(entry.url)) in self._known:
            return False
        self._known.add(site)
        alert = {
            "id": _urn(self.session.name, site),
            "profile": self.session.name,
            "site": site,
            "url": entry.url,
            "title": reading.title or site,
            "score": round(score.value, 4),
            "terms": [label for label, _ in score.terms],
            "found": timestamp(),
        }
        if is_new := self.crawl_log.add_alert(site, alert):
            log.info("New source: %s", entry.url)
        return is_new

    def send(self) -> None:
        """Writes the feed and calls the webhook. What that refuses is sent again later, under the same `id`."""
        write_feed(self.session)
        if not (webhook := self.session.settings.discovery_webhook):
            return
        try:
            with service_client("The webhook", self.session.settings) as client:
                for site, alert in self.crawl_log.alerts(undelivered=True).items():
                    headers = {"Idempotency-Key": alert["id"]}
                    url = webhook.get_secret_value()
                    client.post(url, json=alert, headers=headers, follow_redirects=False).raise_for_status()
                    self.crawl_log.delivered(site)
        except (ServiceError, httpx.InvalidURL) as error:
            log.warning("%s The alert is kept for the next try.", error)


def write_feed(session: Session) -> None:
    write_text(session.folder / FEED_FILE, feed(session))


def feed(session: Session) -> str:
    """The latest alerts, as Atom."""
    alerts = list(session.crawl_log.alerts().values())[::-1][:FEED_ENTRIES]
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = alerts[0]["found"] if alerts else timestamp()
    _fill(root, id=_urn(session.name), title=session.profile.title or session.name, updated=updated)
    _fill(SubElement(root, "author"), name="Enseigne")
    for alert in alerts:
        entry = SubElement(root, "entry")
        summary = f"{alert['site']}, {alert['score']:.2f}: {', '.join(alert['terms'])}"
        _fill(entry, id=alert["id"], title=alert["title"], updated=alert["found"], summary=summary)
        SubElement(entry, "link", href=alert["url"])
    return tostring(root, encoding="utf-8", xml_declaration=True).decode() + "\n"  # type: ignore[no-any-return]


def _fill(parent: Element, **children: str) -> None:
    for name, text in children.items():
        SubElement(parent, name).text = "".join(filter(str.isprintable, text))


def _urn(*names: str) -> str:
    return uuid.uuid5(uuid.NAMESPACE_URL, " ".join(["enseigne", *names])).urn
