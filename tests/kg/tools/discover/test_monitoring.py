import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from xml.etree import ElementTree

from werkzeug import Request, Response

from kg.sources.discovery.session import Session

ATOM = {"": "http://www.w3.org/2005/Atom"}


@contextmanager
def monitoring(town):
    """Yields `until(condition)`."""
    with ThreadPoolExecutor(1) as thread, Session(town.workspace, town.configured, "watch") as session:
        running = thread.submit(town.discover, name="watch", monitor=True, max_seconds=60)

        def until(condition):
            while not condition():
                assert not running.done(), running.result()
                time.sleep(0.02)

        try:
            yield until
        finally:
            session.stop()
        running.result()


def test_each_new_source_is_announced_once_across_outages_and_restarts(town, loopback):
    received, refusals = [], [Response(status=500)]

    @Request.application
    def webhook(request):
        return refusals.pop() if refusals else Response(received.append(request.json))

    town.more_settings = {"discovery_revisit": 0.05, "discovery_webhook": loopback(webhook), "service_retries": 0}
    newcomer = town.firm("nouveau", "roofer", ["http://voisin.example/"])
    town.discover(town.street(), name="watch", max_pages=0)
    with monitoring(town) as until:
        until(lambda: len(received) == 2)
        town.firm("lointain", "roofer", [newcomer])
        until(lambda: len(received) == 3)
    town.hits.clear()
    with monitoring(town) as until:
        until(lambda: town.fetched().count("nouveau") >= 2)

    assert [alert["site"] for alert in received] == ["voisin.example", "lointain.example", "nouveau.example"]
    assert {hit.status for hit in town.hits if hit.path == "/"} == {304}
    assert "fournil" not in town.fetched()
    entries = ElementTree.parse(town.workspace.discovery / "watch/alerts.atom").findall("entry", ATOM)
    listed = [(entry.findtext("id", namespaces=ATOM), entry.find("link", ATOM).get("href")) for entry in entries]
    assert listed == [(alert["id"], alert["url"]) for alert in reversed(received)]
