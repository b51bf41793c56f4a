"""What a site calls its owner, and its domains."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from urllib.parse import urlsplit

from extractors.fields.structured import StructuredItem, texts
from extractors.html.document import Document
from extractors.html.pagetext import FieldMatch, PageText
from extractors.matching.firm_names import COMPANY_FORMS
from extractors.roles.context import UNSAID
from extractors.roles.owner import SHORTEST_KEY, squash
from extractors.text.patterns import PatternFile
from extractors.text.wordlists import word_group
from ontologies.places import places
from ontologies.text import flatten

_TITLE_BREAK = re.compile(r"(?=\W)(?: [-–—|·•:/»>~]+ |\s?[|•·–—]\s?|: |, )")
_WORDS = PatternFile("site_names")
_WEIGHTS: dict[str, float] = _WORDS.table["weights"]
_GENERIC = _WORDS.compile("<GENERIC>")
_WELCOME = _WORDS.compile("^<WELCOMES>", re.IGNORECASE)
_LOGO = re.compile(r"(?i)\blogo\b(?: d[eu])?")
_AFTER_NAME = re.compile(r" (?:à [A-ZÀ-Ý].*|dans l.*|\(.*|[Oo]fficiel)$")
_COPYRIGHT = re.compile(
    r"(?:©|copyright)(?:[ ©,.-]|copyright|\(c\)|(?:19|20)\d\d|by\b){0,12}+(?P<name>[^|\n©]{2,70}?)"
    r"(?= [-|?] |[|,\n]|\. |\.?\n| ?tous droits| all rights| (?:19|20)\d\d| ©)"
)
_LEGAL_NAME = _WORDS.compile(r"<LABELS>( ?:\s|(?<!editeur)\n)|<LEAD_INS>")
_LEGAL_NAME_END = _WORDS.compile(rf"[\n,(|]| - |\.(?= |\n)| (<AFTER_A_NAME>|({'|'.join(sorted(COMPANY_FORMS))}) au)")
_ARTICLE = re.compile(r"(?:la societe|l'entreprise(?: individuelle)?|la(?= s[a-z]{1,3} )) ")
_SUPPLIER = re.compile(r"heberg|realis|concept|mediat")
_NOT_THE_OWNER = _WORDS.compile("<OTHER_TYPES>")
_PLATFORMS = word_group("site_names", "platforms")
_MOST_NAMES, _MOST_WORDS, _MOST_LABELS, _LAST_COPYRIGHTS, _FOOTER_LINKS = 6, 9, 4, 2, 30
# In characters.
_LONGEST_NAME, _LONGEST_CANDIDATE, _LONGEST_TITLE = 70, 150, 200
_NOTICE_START, _LABEL_REACH, _VALUE_REACH = 5000, 80, 300


def site_domains(home: Document) -> list[str]:
    """Where the site was fetched, and where it says it lives."""
    domains = []
    for url in (home.page.url, home.meta.get("og:url", ""), home.meta.get("canonical", "")):
        try:
            host = urlsplit(url).hostname or ""
        except ValueError:
            continue
        if re.search(r"\.[a-z]{2,}$", host) and host not in domains and host.removeprefix("www.") not in _PLATFORMS:
            domains.append(host)
    return domains


def site_names(pages: Sequence[PageText], found: Sequence[StructuredItem], domains: Sequence[str]) -> list[str]:
    """The names it trades under, best first: those that several places give, and that resemble the domain."""
    scores: dict[str, float] = {}
    spelling: dict[str, str] = {}
    for name, weight in _candidates(pages, found):
        name = _AFTER_NAME.sub("", _WELCOME.sub("", name[:_LONGEST_CANDIDATE])).strip(' .-–—|!"')
        if _is_name(name):
            key = squash(name)
            scores[key] = scores.get(key, 0) + weight
            spelling.setdefault(key, name)
    hosts = squash(" ".join(domains))
    for key in scores:
        scores[key] += _WEIGHTS["in_domain"] * (len(key) >= SHORTEST_KEY and key in hosts)
        scores[key] += _WEIGHTS["is_a_town"] * bool(places().by_name(spelling[key]))
    ranked = sorted((item for item in scores.items() if item[1] > 0), key=lambda item: -item[1])[:_MOST_NAMES]
    kept = [key for key, score in ranked if score >= min(_WEIGHTS["enough"], ranked[0][1])]
    return [spelling[key] for key in kept if key == kept[0] or " " in spelling[key] or key not in kept[0]]


def _is_name(name: str) -> bool:
    return 1 < len(name) <= _LONGEST_NAME and name.count(" ") < _MOST_WORDS and not _GENERIC.match(flatten(name))


def _parts(title: str) -> list[str]:
    return _TITLE_BREAK.split(title[:_LONGEST_TITLE])


def _candidates(pages: Sequence[PageText], found: Sequence[StructuredItem]) -> Iterator[tuple[str, float]]:
    home = pages[0].document
    declared: dict[str, float] = {}
    for entity in found:
        is_owner = "WebSite" in entity.types or any(key in entity.item for key in ("address", "telephone", "logo"))
        if is_owner and not entity.third_party and not any(map(_NOT_THE_OWNER.fullmatch, entity.types)):
            for key in ("name", "legalName", "alternateName"):
                declared |= {_parts(name)[0]: _WEIGHTS[key] for name in texts(entity.item.get(key))}
    yield from declared.items()
    yield _parts(home.meta.get("og:site_name", ""))[0], _WEIGHTS["site_name"]
    parts = _parts(home.title)
    yield from ((part, _WEIGHTS["title" if index else "title_start"]) for index, part in enumerate(parts))
    for part, count in Counter(part for page in pages[1:] for part in set(_parts(page.document.title))).items():
        if count > 1 or part in parts:
            yield part, _WEIGHTS["every_title"] * count / len(pages)
    yield next((block.text for block in home.blocks if block.tag == "h1"), ""), _WEIGHTS["heading"]
    yield _parts(_LOGO.sub("", home.meta.get("logo", "")).strip(" -"))[0], _WEIGHTS["logo"]
    page = pages[0]
    for offset in list(page.find_all("©", "copyright"))[-_LAST_COPYRIGHTS:]:
        if match := _COPYRIGHT.match(page.flat, offset):
            name = page.folded.written(*match.span("name"))
            # Agencies sign footers with a copyright and a link to themselves.
            if not any("//" in link.href and squash(link.text) == squash(name) for link in home.links[-_FOOTER_LINKS:]):
                yield name, _WEIGHTS["copyright"]
            break


def legal_names(pages: Sequence[PageText], hits: Sequence[FieldMatch]) -> Iterator[str]:
    """The names that a legal notice gives its publisher, before it turns to the host."""
    for page in pages:
        if page.document.role != "legal":
            continue
        offsets = sorted(page.find_all(*_WORDS.table["openings"], end=_NOTICE_START))
        for label in islice(filter(None, map(partial(_LEGAL_NAME.match, page.flat), offsets)), _MOST_LABELS):
            if _SUPPLIER.search(page.flat, max(0, label.start() - _LABEL_REACH), label.start()):
                continue
            start = label.end()
            following = (hit for hit in hits if hit.page is page and start <= hit.start < start + _VALUE_REACH)
            if (hit := next(following, None)) and hit.role == "other" and hit.weight == UNSAID:
                continue
            if article := _ARTICLE.match(page.flat, start):
                start = article.end()
            end = _LEGAL_NAME_END.search(page.flat, start, start + _LABEL_REACH)
            name = page.folded.written(start, end.start()).strip(' «»"') if end else ""
            is_sentence = name[:1].islower() or ":" in name or flatten(name).startswith("le present")
            if _is_name(name) and not is_sentence:
                yield name
