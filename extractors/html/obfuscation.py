"""Putting back in the text what a visitor sees but the markup hides."""

import html
import re

from selectolax.lexbor import LexborHTMLParser

_JOOMLA_MAILBOX = re.compile(r"var addy\w* = ([^\n]{1,2000}?);\s+addy\w* = addy\w* \+ ([^\n]{1,2000}?);\s")
_QUOTED = re.compile(r"'([^']*)'")
_MOST_REPLACED = 500


def cloudflare_email(code: str) -> str:
    """Cloudflare writes hexadecimal bytes, each XORed with the first."""
    try:
        key, *hidden = bytes.fromhex(code)
        return bytes(byte ^ key for byte in hidden).decode()
    except ValueError:
        return ""


def reveal(tree: LexborHTMLParser, source: bytes) -> None:
    if b"data-cfemail" in source:
        for node in tree.css("[data-cfemail]")[:_MOST_REPLACED]:
            node.insert_before(f" {cloudflare_email(node.attrs.get('data-cfemail') or '')} ")
            node.remove(recursive=False)
    if b"var addy" in source:
        for node in tree.tags("script")[:_MOST_REPLACED]:
            if pieces := _JOOMLA_MAILBOX.search(node.text()[:5000]):
                node.insert_before(f" {html.unescape(''.join(_QUOTED.findall(pieces[1] + pieces[2])))} ")
    if b"@<span" in source:
        for node in tree.css("span[style*=none], span[hidden]")[:_MOST_REPLACED]:
            if node.prev is not None and (node.prev.text_content or "").endswith("@"):
                node.remove()  # a decoy for robots
    if b"-fax" in source:
        for icon in tree.css("i[class*=-fax], span[class*=-fax]:empty, svg[class*=-fax]")[:_MOST_REPLACED]:
            icon.insert_after(" Fax ")  # often the number's only label
