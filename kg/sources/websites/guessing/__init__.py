"""Domains that a firm may have registered, from its names, acronym, trade, town and department.

Each guess is a choice of words, separator and ending. Its weight is the product of how usual each choice is,
which `domain_guesses.toml` says.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator

from extractors.matching.firm_names import COMMON, FirmName, name_parts
from kg.sources.websites.firms import Firm
from kg.sources.websites.guessing.bodies import body_labels, body_words, is_body, network_hosts, whole_name_weight
from kg.sources.websites.guessing.firms import brand_labels, framed, initials_labels, is_plain_word, name_labels
from kg.sources.websites.guessing.spelling import WEIGHTS, Labels, Setting

GUESSES = 30
MAX_NAMES = 4
LABEL = re.compile(r"[a-z0-9][a-z0-9-]{0,61}[a-z0-9]")
NAME, ACRONYM = WEIGHTS["name"], WEIGHTS["acronym"]


def guess_hosts(firm: Firm, limit: int = GUESSES) -> list[str]:
    """Best first, without `www`."""
    return [host for host, _ in weighted_hosts(firm, limit)]


def weighted_hosts(firm: Firm, limit: int = GUESSES) -> list[tuple[str, float]]:
    """`guess_hosts`, each with its weight. A plain name under `.fr` weighs about 1."""
    setting, body = Setting.of(firm), is_body(firm)
    labels: defaultdict[str, float] = defaultdict(float)
    hosts: defaultdict[str, float] = defaultdict(float)
    for name, worth in _names(firm):
        for label, weight in _labels(name, setting, body):
            labels[label] += worth * weight
        for host, weight in network_hosts(body_words(name), setting):
            if all(map(LABEL.fullmatch, host.split("."))):
                hosts[host] = max(hosts[host], weight)
    if acronym := FirmName.of(firm.acronym or "").joined:
        for label, weight in framed(acronym, ACRONYM["frames"], ACRONYM["of_body" if body else "of_firm"], setting):
            labels[label] += weight
    endings = WEIGHTS["body_endings" if body else "endings"]
    if not (body or firm.legal_category or any(COMMON.intersection(FirmName.of(name).words) for name in firm.names)):
        endings = endings | WEIGHTS["doubtful_endings"]
    endings = endings | WEIGHTS["regional_endings"].get(setting.department.upper(), {})
    whole = {FirmName.of(name).joined for name in firm.names}
    for label, weight in heapq.nlargest(2 * limit, labels.items(), key=lambda item: item[1]):
        if LABEL.fullmatch(label):
            weight *= NAME["plain_word"] if not body and label not in whole and is_plain_word(label) else 1
            for ending, usual in endings.items():
                hosts[f"{label}.{ending}"] += weight * usual
    return heapq.nlargest(limit, hosts.items(), key=lambda item: item[1])


def _names(firm: Firm) -> Iterator[tuple[str, float]]:
    """Its names and their parts, each with its worth."""
    for rank, name in enumerate(firm.names[:MAX_NAMES]):
        for part in name_parts(name):
            if FirmName.of(part).plain:
                yield part, NAME["each_later"] ** rank * (1 if part == name else NAME["part"])


def _labels(name: str, setting: Setting, body: bool) -> Labels:
    if not body:
        words = FirmName.of(name).plain
        return [*name_labels(words, setting), *brand_labels(words, setting), *initials_labels(name, setting)]
    words = body_words(name)
    plain = words[1:] if words[0] == "association" and words[1:] else words
    worth = whole_name_weight(plain)
    return [*body_labels(words, setting), *((label, worth * weight) for label, weight in name_labels(plain, setting))]
