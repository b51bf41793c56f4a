"""Pages on social networks."""

import re
from collections.abc import Iterator

from extractors.fields import FieldKind
from extractors.fields.structured import ItemProperty, texts
from extractors.html.pagetext import FieldMatch, PageText

_NETWORK = re.compile(
    r"(?:https?:)?//(?:[\w-]{1,6}\.)?(facebook|fb|instagram|linkedin|twitter|x|youtube|tiktok"
    r"|pinterest)\.(?:com|fr)/(.+)",
    re.I,
)
_HANDLE = r"@?[\w.%-]{2,}"
_PLAIN_PATH = re.compile(rf"{_HANDLE}(?=/?(?:$|[?#]))")
_PATHS = {
    "facebook": re.compile(
        rf"profile\.php\?id=\d+|(?:pages|people)/(?:category/[\w-]+/)?[^/?#]+(?:/\d+)?|(?:p|groups)/{_HANDLE}"
        rf"|{_HANDLE}(?=/?(?:$|[?#]|about|reviews))"
    ),
    "linkedin": re.compile(rf"(?:company|in|school|showcase)/{_HANDLE}"),
    "youtube": re.compile(rf"(?:channel|user|c)/{_HANDLE}|@{_HANDLE}"),
    "tiktok": re.compile(rf"@{_HANDLE}(?=/?(?:$|[?#]))"),
}
_NOT_A_PROFILE = re.compile(
    r"(?:^|/)@?(?:share\w*|intent|home|login|dialog|plugins|hashtag|search|explore|polic\w+|privacy\w*|legal|help|about"
    r"|settings|tr|watch|wix\w*|wordpress\w*|shopify|squarespace|jimdo\w*|weebly|webflow|prestashop|envato"
    r"|elegantthemes|facebook|instagram|twitter|username|(?:your|votre|mon|ma)[-_]?(?:page|profile?|compte|nom"
    r"|name)\w*)(?:\.php)?$",
    re.I,
)
_LONGEST_LINK = 300
_ALIASES = {"fb": "facebook", "twitter": "x"}


def profile_url(href: str) -> str | None:
    """One spelling of a profile's address; None for share buttons, posts and a template's own accounts."""
    link = _NETWORK.match(href[:_LONGEST_LINK])
    if link is None:
        return None
    network = _ALIASES.get(link[1].lower(), link[1].lower())
    path = _PATHS.get(network, _PLAIN_PATH).match(link[2])
    if path is None or _NOT_A_PROFILE.search(path[0]) or path[0].endswith(".php"):
        return None
    return f"https://{'' if network == 'x' else 'www.'}{network}.com/{path[0]}"


def find_profiles(page: PageText) -> Iterator[FieldMatch]:
    for link in page.links:
        if "//" in link.href and (url := profile_url(link.href)) and (span := page.locate(link)):
            yield FieldMatch("profile", url, page, *span, "link", f"{link.text} ({link.href})".strip())


def _read_property(found: ItemProperty) -> Iterator[FieldMatch]:
    return (found.match(url, written) for written in texts(found.content) if (url := profile_url(written)))


PROFILE = FieldKind(
    "profile",
    "schema:sameAs",
    "Social profile",
    "Réseau social",
    value_type="link",
    plural="profiles",
    find=find_profiles,
    properties={"sameAs": _read_property},
)
