"""How the IRIs of a graph are made. Apart from the emitter, so that light commands can load it."""

import hashlib

_HASH_BYTES = 10


def namespace(base: str, thing: str) -> str:
    """What the IRIs of all the establishments, addresses, communes... of a graph start with."""
    return f"{base}id/{thing}/"


def firm_namespace(base: str) -> str:
    return namespace(base, "company")


def minted(base: str, thing: str, *parts: str) -> str:
    """An IRI that hashes an owner with some content, so that it is the same in every build."""
    return namespace(base, thing) + hashlib.blake2b("|".join(parts).encode(), digest_size=_HASH_BYTES).hexdigest()
