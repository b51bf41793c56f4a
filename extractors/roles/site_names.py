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
from extractors.roles.context import UNSAID
from extractors.roles.owner import squash
from ontologies.places import places
from ontologies.text import flatten

_TITLE_BREAK = re.compile(r"(?=\W)(?: [-–—|·•:/»>~]+ |\s?[|•·–—]\s?|: |, )")
_GENERIC = re.compile(
    r"(?:page d')?accueil$|home(?: ?page)?$|index$|bienvenue$|welcome$|(?:nous )?contact\w*(?:[- ]nous)?$|mentions"
    r"|sans titre|untitled|document$|site (?:officiel|web|internet)$|mon site|my (?:site|blog|wordpress)|tous droits"
    r"|all rights|devis\b|a propos|\W*$|[\d\W]+$|.*a completer|copyright|le site|ce site|politique|conditions"
    r"|blog$|company$|informations?\b|logo$|your |votre |vos |nos |(?:decouvr|explor|trouv)ez "
)
_WELCOME = re.compile(
    r"(?i)^(?:(?:page d.accueil|site officiel|site internet) (?:de la société |de la |de l.|du |de |d.)"
    r"|bienvenue (?:sur le site (?:officiel |internet )?(?:de la |de l.|du |de |d.)|chez |au |à (?:la |l.)?))"
)
_AFTER_NAME = re.compile(r" (?:à [A-ZÀ-Ý].*|dans l.*|\(.*|[Oo]fficiel)$")
_COPYRIGHT = re.compile(
    r"(?:©|copyright)(?:[ ©,.-]|copyright|\(c\)|(?:19|20)\d\d|by\b){0,12}+(?P<name>[^|\n©]{2,70}?)"
    r"(?= [-|?] |[|,\n]|\. |\.?\n| ?tous droits| all rights| (?:19|20)\d\d| ©)"
)
_FORMS = r"(?:sarl|sasu?|eurl|sa|sci|snc|scop|selarl|scp|earl|gaec|scea|eirl|ei)"
_LEGAL_NAME = re.compile(
    r"(?:(?:raison sociale|denomination(?: sociale)?|nom commercial|nom de (?:l'entreprise"
    r"|la societe)|enseigne"
    r"|proprietaire(?: du site)?|editeur(?: du site)?|\n(?:societe|entreprise)|company name)(?: ?:\s|(?<!editeur)\n)"
    r"|(?:edite|exploite) par ?:?\s|propriete (?:exclusive )?de |(?:published|owned|operated) by )"
)
_LEGAL_NAME_WORDS = (
    "raison s|denomination|nom commercial|nom de l|enseigne|propriet|edite|exploite|\nsociete|\nentreprise|company n"
    "|published|owned|operated"
).split("|")
_LEGAL_NAME_END = re.compile(
    rf"[\n,(|]| - |\.(?= |\n)| (?:au capital|dont|societe (?:a|par)|immatricul|situe|siret|siren|rcs|siege|sis|ou "
    rf"|et (?=d[eu]s? |ses? |est )|{_FORMS} au)"
)
_NOT_THE_OWNER = re.compile(r"Page$|^(?:Article|BlogPosting|NewsArticle|Product|Offer|Person|Place|City|Event|Brand)$")
_PLATFORMS = ("github.io", "vercel.app", "netlify.app", "wixsite.com", "free.fr", "pagesperso-orange.fr", "google.com")
_MOST_NAMES = 6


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
        name = _AFTER_NAME.sub("", _WELCOME.sub("", name[:150])).strip(' .-–—|!"')
        if _is_name(name):
            key = squash(name)
            scores[key] = scores.get(key, 0) + weight
            spelling.setdefault(key, name)
    hosts = squash(" ".join(domains))
    for key in scores:
        scores[key] += 2 * (len(key) > 3 and key in hosts) - 3 * bool(places().by_name(spelling[key]))
    ranked = sorted((item for item in scores.items() if item[1] > 0), key=lambda item: -item[1])[:_MOST_NAMES]
    kept = [key for key, score in ranked if score >= min(2, ranked[0][1])]
    return [spelling[key] for key in kept if key == kept[0] or " " in spelling[key] or key not in kept[0]]


def _is_name(name: str) -> bool:
    return 2 <= len(name) <= 70 and name.count(" ") <= 8 and not _GENERIC.match(flatten(name))


def _candidates(pages: Sequence[PageText], found: Sequence[StructuredItem]) -> Iterator[tuple[str, float]]:
    home = pages[0].document
    declared = {}
    for entity in found:
        is_owner = "WebSite" in entity.types or any(key in entity.item for key in ("address", "telephone", "logo"))
        if is_owner and not entity.third_party and not any(map(_NOT_THE_OWNER.search, entity.types)):
            for key, weight in (("name", 3), ("legalName", 2.5), ("alternateName", 2)):
                declared.update({_TITLE_BREAK.split(name)[0]: weight for name in texts(entity.item.get(key))})
    yield from declared.items()
    yield _TITLE_BREAK.split(home.meta.get("og:site_name", ""))[0], 3
    recurring = Counter(part for page in pages[1:] for part in set(_TITLE_BREAK.split(page.document.title[:200])))
    parts = _TITLE_BREAK.split(home.title[:200])
    yield from ((part, 1.2 if index == 0 else 1) for index, part in enumerate(parts))
    yield from ((part, 2.5 * count / len(pages)) for part, count in recurring.items() if count > 1 or part in parts)
    yield next((block.text for block in home.blocks if block.tag == "h1"), ""), 0.7
    yield (
        _TITLE_BREAK.split(re.sub(r"(?i)\blogo\b(?: d[eu])?", "", home.meta.get("logo", "")[:200]).strip(" -"))[0],
        1.1,
    )
    page = pages[0]
    for offset in list(page.find_all("©", "copyright"))[-2:]:
        if match := _COPYRIGHT.match(page.flat, offset):
            name = page.folded.written(*match.span("name"))
            # Agencies sign footers with a copyright and a link to themselves.
            if not any("//" in link.href and squash(link.text) == squash(name) for link in home.links[-30:]):
                yield name, 2.2
            break


def legal_names(pages: Sequence[PageText], hits: Sequence[FieldMatch]) -> Iterator[str]:
    """The names that a legal notice gives its publisher, before it turns to the host."""
    for page in pages:
        if page.document.role != "legal":
            continue
        offsets = sorted(page.find_all(*_LEGAL_NAME_WORDS, end=5000))
        for label in islice(filter(None, map(partial(_LEGAL_NAME.match, page.flat), offsets)), 4):
            if re.search(r"heberg|realis|concept|mediat", page.flat[max(0, label.start() - 80) : label.start()]):
                continue
            start = label.end()
            following = (hit for hit in hits if hit.page is page and start <= hit.start < start + 300)
            if (hit := next(following, None)) and hit.role == "other" and hit.weight == UNSAID:
                continue
            if article := re.match(
                r"(?:la societe|l'entreprise(?: individuelle)?|la(?= s[a-z]{1,3} )) ", page.flat[start : start + 30]
            ):
                start += article.end()
            end = _LEGAL_NAME_END.search(page.flat, start, start + 80)
            name = page.folded.written(start, end.start()).strip(' «»"') if end else ""
            if (
                _is_name(name)
                and not name[0].islower()
                and ":" not in name
                and not flatten(name).startswith("le present")
            ):
                yield name
