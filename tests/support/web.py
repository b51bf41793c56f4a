"""Many websites on one loopback server, told apart by the Host header.

web = Web(loopback)
web.site("dupont.example", {"/": page("Dupont", links=["/contact"]), "/contact": page("Contact")})
Settings(**web.settings) in a test; cli(..., **web.environment) for a command
"""

import json
import mimetypes
import socket
import time
from pathlib import Path
from typing import NamedTuple

from werkzeug import Request, Response

FILLER = "Nous vous accueillons toute la semaine et répondons avec plaisir à toutes vos questions, sur place ou non."


def page(title, text="", links=(), head=""):
    anchors = "".join(f'<a href="{link}">lien</a> ' for link in links)
    return (
        f'<!doctype html><html lang="fr"><head><meta charset="utf-8"><title>{title}</title>{head}</head>'
        f"<body><nav>{anchors}</nav><h1>{title}</h1><p>{FILLER}</p>{text}</body></html>"
    )


def slow(seconds, then="<p>Enfin.</p>"):
    def answer(request):
        time.sleep(seconds)
        return then

    return answer


def endless(chunk=b"<p>encore</p>" * 1000, pause=0.0):
    def chunks():
        while True:
            time.sleep(pause)
            yield chunk

    return lambda request: Response(chunks(), content_type="text/html")


def in_turn(*answers):
    """Each answer once, and the last for ever."""
    queue = list(answers)
    return lambda request: queue.pop(0) if len(queue) > 1 else queue[0]


class Hit(NamedTuple):
    host: str
    path: str
    status: int
    started: float
    headers: dict


class Web:
    """A page is text, a status, a Response, or a function of the request that gives one. Text gets an ETag."""

    def __init__(self, loopback):
        self.hosts, self.hits, self.resolve = {}, [], {}
        self.url = loopback(self)

    def site(self, host, pages):
        """`pages` maps paths to pages; or it is one page, which then answers every path."""
        self.hosts[host] = pages
        self.resolve[host] = self.url.removeprefix("http://")
        return f"http://{host}/"

    def folder(self, host, folder, home=None):
        """Serves files as static hosts do: `/contact` finds contact.html."""
        files = {f"/{file.relative_to(folder).as_posix()}": file for file in Path(folder).rglob("*") if file.is_file()}
        pages = {path.removesuffix(".html"): file for path, file in files.items()} | files
        for path, file in files.items():
            if file.stem == "index":
                pages[path.removesuffix(file.name)] = pages[path.removesuffix(f"/{file.name}")] = file
        return self.site(host, pages | ({"/": Path(folder, home)} if home else {}))

    def dead(self, host):
        """A name that resolves, with nothing listening."""
        with socket.create_server(("127.0.0.1", 0)) as closed:
            self.resolve[host] = f"127.0.0.1:{closed.getsockname()[1]}"
        return f"http://{host}/"

    @property
    def settings(self):
        return {"resolve": self.resolve, "offline": True, "allow_private": True, "crawl_delay": 0, "render": False}

    @property
    def environment(self):
        return {f"ENSEIGNE_{name.upper()}": json.dumps(value) for name, value in self.settings.items()}

    def paths(self, host):
        return [hit.path for hit in self.hits if hit.host == host]

    def __call__(self, environ, start_response):
        request, started = Request(environ), time.monotonic()
        host = request.host.partition(":")[0]
        pages = self.hosts.get(host, {})
        answer = pages.get(request.path, 404) if isinstance(pages, dict) else pages
        if callable(answer) and not isinstance(answer, Response):
            answer = answer(request)
        if isinstance(answer, int):
            answer = Response(status=answer)
        elif not isinstance(answer, Response):
            kind = mimetypes.guess_type(request.path)[0] or "text/html"
            answer = Response(answer.read_bytes() if isinstance(answer, Path) else answer, content_type=kind)
            answer.add_etag()
            answer.make_conditional(request)
        self.hits.append(Hit(host, request.path, answer.status_code, started, dict(request.headers)))
        return answer(environ, start_response)
