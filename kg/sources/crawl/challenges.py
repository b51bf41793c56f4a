"""The marks by which bot challenges make themselves known. The crawler stops at one: it never tries to pass."""

import re
from collections.abc import Mapping

LONGEST_CHALLENGE = 65_536  # bytes; a longer page only speaks of one
HEADERS = {
    "cf-mitigated": "Cloudflare",
    "x-amzn-waf-action": "AWS WAF",
    "x-vercel-mitigated": "Vercel",
    "sg-captcha": "SiteGround",
}
# Not the scripts that these services also add to ordinary pages.
MARKUP = {
    "Cloudflare": re.compile(rb"window\._cf_chl_opt\b"),
    "SiteGround": re.compile(rb"[;=]/\.well-known/sgcaptcha/"),
    "Anubis": re.compile(rb'<script id="anubis_challenge"'),
}


def challenger(headers: Mapping[str, str], body: bytes) -> str | None:
    """The service whose challenge this reply is, whatever its status. Others are left to `stand_ins`."""
    named = (service for header, service in HEADERS.items() if headers.get(header) in ("challenge", "captcha"))
    marked = (service for service, mark in MARKUP.items() if len(body) <= LONGEST_CHALLENGE and mark.search(body))
    return next(named, None) or next(marked, None)
