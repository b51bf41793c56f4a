"""E-mail addresses, plain or disguised."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from extractors.fields import FieldKind
from extractors.fields.structured import ItemProperty, texts
from extractors.html.document import cloudflare_email
from extractors.html.limits import MAX_LEADS
from extractors.html.pagetext import FieldMatch, PageText

_AT = r"(?: ?[\[({<] ?(?:at|a|@|arr?obase?|chez) ?[\])}>] ?| ?@ ?| (?:arr?obase?|at) |[_-]at[_-])"
_DOT = r"(?: ?[\[({] ?(?:dot|point|\.) ?[\])}] ?| (?:dot|point) | \. (?=(?:fr|com|net|org)\b)|\.)"
_SIGN = re.compile(r"[@\[({<](?:(?<=@)| ?(?:at|a|arr?obase?|chez) ?[\])}>])")
_WRITTEN = re.compile(
    rf"(?<![\w.+-])(?P<box>[a-z0-9][\w+-]{{0,40}}+(?:{_DOT}[\w+-]{{1,40}}+){{0,4}})(?P<at>{_AT})"
    rf"(?P<domain>(?:[a-z0-9][a-z0-9-]{{0,62}}+{_DOT}){{1,4}}[a-z]{{2,12}})(?![\w@-])"
)
_PLAIN = re.compile(r"[a-z0-9][a-z0-9_.+-]{0,63}@(?:[a-z0-9][a-z0-9-]{0,62}\.){1,4}[a-z]{2,12}")
_FILE = re.compile(r"\.(?:png|jpe?g|gif|webp|svg|avif|js|css|pdf|html?|php)$")
_PLACEHOLDER = re.compile(
    r"@(?:ex[ae]mple|(?:votre|mon|ton|your|my|nomde|nomdu)-?(?:site|domaine?|entreprise|societe|e?mail|company|website)"
    r"|domaine?|site|website|company|entreprise|societe|test|x{2,}|email|adresse|sentry[\w.-]*"
    r"|wixpress)\.(?!example$)\w+$|^(?:(?:votre|ton|your|mon)[._-]?(?:nom|e?mail|adresse|name)?|vous|you|nom"
    r"|name|(?:p|prenom|initiale)[._-]?nom|nom[._-]?prenom|ex[ae]mple|x{2,}|j(?:ohn|ane)[._-]?doe|no-?reply"
    r"|ne-?pas-?repondre)@"
    r"|^(?:jean|marie)[._-]?dupont@(?:e?mail|gmail)\."
)
_GLUED = re.compile(r"(.+\.(?:fr|com|net|org))\.?[A-ZÀ-Ý][a-zà-ÿ]+")
_ANY_AT, _ANY_DOT = re.compile(_AT), re.compile(rf"(?=[ \[({{]){_DOT}")
_DISPLAY_NAME = re.compile("(?:^|(?<=[,;<]))[^,;<]*<|>")
_COMMON_ENDINGS = (".fr", ".com", ".net", ".org", ".eu", ".bzh", ".info", ".pro", ".example")
_LONGEST_BOX, _LONGEST_DOMAIN = 70, 110  # characters read before and after the "@", disguises included
_LONGEST_LINK = 300


def clean_email(written: str) -> str | None:
    """In lower case, with nothing around it; None if it is no e-mail address."""
    address = written.strip().lower().removeprefix("mailto:").strip(" <>/.")
    return address if _PLAIN.fullmatch(address) and not _FILE.search(address) else None


def _fault(address: str) -> str:
    return "a placeholder" if _PLACEHOLDER.search(address) else ""


def find_emails(page: PageText) -> Iterator[FieldMatch]:
    flat, shown, done = page.flat, set(), 0
    signs = [offset for offset in page.find_all(*"@[({<") if _SIGN.match(flat, offset)]
    for offset in sorted([*signs, *page.find_all("robas", " at ")])[:MAX_LEADS]:
        if offset < done:
            continue
        start = max(done, offset - _LONGEST_BOX, flat.rfind("\n", 0, offset))
        for match in _WRITTEN.finditer(flat, start, offset + _LONGEST_DOMAIN):
            if match.end() > offset >= match.start() and (address := _read(page, match)):
                done = match.end()
                shown.add(address)
                fault = page.example(match.start()) or _fault(address)
                yield FieldMatch("email", address, page, *match.span(), fault=fault)
                break
    for link in page.links:
        for address in _linked(link.href):
            if address not in shown and (span := page.locate(link)):
                quote = f"{link.text} (mailto:{address})".strip()
                yield FieldMatch("email", address, page, *span, "link", quote, fault=_fault(address))


def _read(page: PageText, match: re.Match[str]) -> str | None:
    box, at, domain = match["box"], match["at"], match["domain"]
    # A sentence may follow with no space: "contact@firme.fr.Nous".
    written = page.text[match.start("domain") : match.end()]
    if (glued := _GLUED.fullmatch(written)) is not None:
        domain = domain[: glued.end(1)]
    address = clean_email(_ANY_DOT.sub(".", f"{box}@{domain}"))
    if address is None or at == "@":
        return address
    if at in (" at ", " @") and " " not in domain and box not in ("contact", "info", "infos", "accueil"):
        return None  # "visit us at firme.fr", "suivez @firme.fr"
    return address if address.endswith(_COMMON_ENDINGS) or at.strip()[0] in "[({<" else None


def _linked(href: str) -> list[str]:
    scheme, _, recipients = href[:_LONGEST_LINK].partition(":")
    if scheme.lower() == "mailto":
        written = _DISPLAY_NAME.sub("", unquote(recipients.partition("?")[0])).replace(";", ",").split(",")
    elif "email-protection#" in href:
        written = [cloudflare_email(href.rpartition("#")[2]).partition("?")[0]]
    else:
        return []
    return [
        address for item in written if (address := clean_email(_ANY_AT.sub("@", item.strip(), count="@" not in item)))
    ]


def _read_property(found: ItemProperty) -> Iterator[FieldMatch]:
    for written in texts(found.content):
        if address := clean_email(written):
            yield found.match(address, written, fault=_fault(address))


EMAIL = FieldKind(
    "email",
    "schema:email",
    "E-mail",
    "Courriel",
    value_type="email",
    aliases=("mail",),
    normalise=clean_email,
    plural="emails",
    find=find_emails,
    properties={"email": _read_property},
)
