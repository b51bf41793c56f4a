"""Sites on disk: a folder of pages, one HTML file, or a WARC."""

import gzip
import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from extractors.model import Page
from kg.core.clock import timestamp
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.urls import INDEX_FILE, clean_url, domain_of, is_domain, is_local, site_key
from kg.sources.crawl.archive import CODE_LENGTH, Capture, WarcError, read_warc
from kg.sources.crawl.bodies import OVERSIZE, lightened
from kg.sources.crawl.links import declared_url, priority
from ontologies.errors import InputError

PAGE_FILE = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp)(?:[?@].*)?$", re.IGNORECASE)
HOME_NAMES = ("index", "default", "accueil", "home")
HEAD_BYTES = 60_000
SNIFFED_BYTES = 1000  # of a file with no extension
_MARKUP = re.compile(rb"<\0?[a-zA-Z!]")
_HEAD_END = re.compile(rb"</head", re.IGNORECASE)


def stamp_of(path: Path) -> str:
    """Changes when a file is added, removed or saved again; no file is opened."""
    files = _walk(str(path)) if path.is_dir() else [(path.name, path.stat())]
    listing = sorted((name, status.st_size, status.st_mtime_ns) for name, status in files)
    return hashlib.sha256(repr(listing).encode()).hexdigest()[:CODE_LENGTH]


def read_local(path: Path, settings: Settings) -> list[Capture]:
    """The pages of a site on disk, home page first."""
    if path.is_dir():
        captures = _read_files(path, dict(_walk(str(path))), settings)
    else:
        with path.open("rb") as file:
            start = file.read(len(b"WARC/"))
        if start.startswith((b"WARC/", b"\x1f\x8b")) or ".warc" in path.suffixes:
            captures = _read_archive(path, start.startswith(b"\x1f\x8b"), settings)
        else:
            captures = _read_files(path, {path.name: path.stat()}, settings)
    if not captures:
        raise InputError(f"{path} holds no web page.")
    return captures


def _walk(folder: str, prefix: str = "") -> Iterator[tuple[str, os.stat_result]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            # Browsers save a page's frames and adverts in a folder named after it.
            if entry.name.startswith(".") or entry.name.endswith(("_files", "_fichiers", "node_modules")):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(entry.path, f"{prefix}{entry.name}/")
            elif entry.is_file() and (PAGE_FILE.search(entry.name) or "." not in entry.name):
                yield prefix + entry.name, entry.stat()


def _home_rank(name: str) -> int:
    stem = name.rpartition("/")[2].partition(".")[0].lower()
    return HOME_NAMES.index(stem) if stem in HOME_NAMES else len(HOME_NAMES)


def _read_files(path: Path, files: dict[str, os.stat_result], settings: Settings) -> list[Capture]:
    folder = path if path.is_dir() else path.parent
    names = sorted(files, key=lambda name: (priority(name), name.count("/"), name))
    if len(names) > settings.local_max_pages:
        log.warning("%s: only %d of %d pages are read (local_max_pages).", path, settings.local_max_pages, len(names))
        home = min(names, key=lambda name: (name.count("/"), _home_rank(name)))
        names = list(dict.fromkeys([home, *names]))[: settings.local_max_pages]
    bodies = {}
    for name in names:
        if _fits(files[name].st_size, f"{folder / name}", settings):
            body = (folder / name).read_bytes()
            is_markup = _MARKUP.search(body[:SNIFFED_BYTES]) and not body.startswith((b"%PDF", b"PK"))
            if PAGE_FILE.search(name) or is_markup:
                bodies[name] = _under_cap(body, f"{folder / name}", settings)
    if not bodies:
        return []
    home = _home(bodies)
    base = _base_url(path, home, bodies[home])
    captures = []
    for name in dict.fromkeys([home, *bodies]):
        address = quote(os.fsencode(name))
        url = INDEX_FILE.sub("", base + address) if base else (folder / name).absolute().as_uri()
        saved = timestamp(datetime.fromtimestamp(files[name].st_mtime, UTC))
        captures.append(Capture(Page(url, os.fsencode(name).decode(errors="replace"), bodies[name], saved)))
    return captures


def _fits(size: int, name: str, settings: Settings) -> bool:
    if size > (most := OVERSIZE * settings.crawl_max_bytes):
        log.warning("%s is skipped: it is larger than %d bytes (%d times crawl_max_bytes).", name, most, OVERSIZE)
    return size <= most


def _under_cap(page: bytes, name: str, settings: Settings) -> bytes:
    page, cut = lightened(page, settings.crawl_max_bytes)
    if cut:
        log.warning("%s: only its first %d bytes are read (crawl_max_bytes).", name, settings.crawl_max_bytes)
    return page


def _home(bodies: dict[str, bytes]) -> str:
    """An index page; failing that, the top-level page that the others link to first."""
    depth = min(name.count("/") for name in bodies)
    top = sorted(name for name in bodies if name.count("/") == depth)
    if _home_rank(named := min(top, key=_home_rank)) < len(HOME_NAMES):
        return named
    votes: Counter[str] = Counter()
    for body in bodies.values():
        targets = (found[1].decode(errors="replace") for found in re.finditer(rb"""href=["'][./]*([^"'#?]+)""", body))
        votes[next((target for target in targets if target in top), "")] += 1
    return max(top, key=lambda name: (votes[name], priority(name)))


def _base_url(path: Path, home: str, body: bytes) -> str | None:
    """Where the folder stands on the web, if its home page or its name tells."""
    head = LexborHTMLParser(_HEAD_END.split(body[:HEAD_BYTES], maxsplit=1)[0].decode(errors="replace"))
    if url := declared_url(head):
        url = url.partition("?")[0]
        if _home_rank(home) == 0 and not url.endswith("/") and not PAGE_FILE.search(urlsplit(url).path):
            url += "/"
        return urljoin(url, "./" + "../" * home.count("/"))
    return clean_url(f"https://{path.name}/") if path.is_dir() and is_domain(path.name.lower()) else None


def _read_archive(path: Path, compressed: bool, settings: Settings) -> list[Capture]:
    """The pages of the first site in the file; a page captured twice counts once, at its latest."""
    latest: dict[str, Capture] = {}
    owner, left_out = None, 0
    try:
        with gzip.open(path) if compressed else path.open("rb") as stream:
            for capture in read_warc(stream, OVERSIZE * settings.crawl_max_bytes):  # type: ignore[arg-type]
                page = capture.page
                domain = "" if is_local(page.url) else domain_of(page.url)
                owner = domain if owner is None else owner
                key = site_key(page.url)
                if domain != owner or (key not in latest and len(latest) >= settings.local_max_pages):
                    left_out += 1
                elif _fits(len(page.body), page.url, settings):
                    latest[key] = Capture(replace(page, body=_under_cap(page.body, page.url, settings)))
    except WarcError as error:
        raise InputError(f"{path} cannot be read: {error}.") from None
    if left_out:
        log.warning("%s: %d pages are left out, as of another site or past local_max_pages.", path, left_out)
    return [latest[key] for key in sorted(latest, key=lambda key: "/" in key or "?" in key)]
