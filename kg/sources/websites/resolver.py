"""Whether guessed domains exist: one paced query a name, to a resolver that is not taken at its word."""

import asyncio
import secrets
import time
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import dns.asyncresolver
import dns.exception
import dns.resolver

from kg.core.http import HTTPS_PORT
from kg.core.progress import log
from kg.core.settings import Settings
from kg.sources.crawl.guard import asks_dns, endpoint_of
from ontologies.errors import ServiceError

Addresses = frozenset[str]
QUERY_SECONDS, TRIES = 5, 3
CATCH_UP_SECONDS = 0.05  # timers are coarse
WITNESS_EVERY = 50  # queries, at full pace
GENTLE_RATE = 12  # queries a second: Pi-hole's default limit is 1,000 a minute, and the crawler needs some
TRIES_WHILE_REFUSED = 12  # spread over `crawl_max_wait`
PROBE_BYTES = 12


def can_resolve(settings: Settings) -> bool:
    return asks_dns(settings) or bool(settings.resolve)


class Resolver:
    """For any number of tasks. Once DNS is found to be down, every call raises the same `ServiceError`."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.rate = settings, settings.dns_rate
        self._outage: str | None = None
        self._next_query, self._witnessed = time.monotonic(), float("-inf")
        self._lapses = 0  # times that the witness failed, then came back
        self._query_turn, self._witness_turn = asyncio.Lock(), asyncio.Lock()
        self._places = asyncio.Semaphore(settings.dns_lookups)
        self._catch_alls: dict[str, Addresses] = {}  # by ending
        self._probe_turn: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def given(self, name: str) -> bool | None:
        """What the settings say of a name; None if DNS must be asked."""
        hosts = (name, f"www.{name}")
        if any(host in self.settings.resolve or f"{host}:{HTTPS_PORT}" in self.settings.resolve for host in hosts):
            return True
        return None if asks_dns(self.settings) else False

    async def existing(self, names: Sequence[str]) -> dict[str, bool | None]:
        """Whether each name, or its `www`, has an address; None where DNS failed for that name alone."""
        while names:
            await self._check_witness(after=float("-inf"))
            lapses = self._lapses
            answers = await asyncio.gather(*map(self._addresses, names))
            await self._check_witness(after=time.monotonic())
            if lapses == self._lapses:
                return {name: await self._is_real(name, found) for name, found in zip(names, answers, strict=True)}
        return {}

    async def _is_real(self, name: str, addresses: Addresses | None) -> bool | None:
        if not addresses:
            return None if addresses is None else False
        return addresses.isdisjoint(await self._catch_all(name.partition(".")[2]))

    async def _catch_all(self, ending: str) -> Addresses:
        """The addresses that names which cannot exist are given, as by providers that show a search page."""
        async with self._probe_turn[ending]:
            if ending not in self._catch_alls:
                found = await self._probe(ending)
                again = found and await self._probe(ending)
                if again and again != found:
                    self._give_up(f"DNS answers for every .{ending} name, even those that do not exist")
                if again and not any(self._catch_alls.values()):
                    log.warning("DNS gives %s for names that do not exist. That answer is ignored.", min(found))
                self._catch_alls[ending] = again
        return self._catch_alls[ending]

    async def _probe(self, ending: str) -> Addresses:
        return await self._addresses(f"{secrets.token_hex(PROBE_BYTES)}.{ending}") or Addresses()

    async def _check_witness(self, after: float) -> None:
        """Cut off, or past their limit, some resolvers say of every name that it does not exist."""
        async with self._witness_turn:
            if self._outage:
                raise ServiceError(self._outage)
            if self._witnessed > after:
                return
            has_worked = self._witnessed > float("-inf")
            await asyncio.sleep(max(0, self._witnessed + WITNESS_EVERY / self.rate - time.monotonic()))
            self._witnessed = time.monotonic()
            if not await self._query(self.settings.dns_witness) and not (has_worked and await self._comes_back()):
                self._give_up(f"DNS is down: {self.settings.dns_witness} does not resolve")

    async def _comes_back(self) -> bool:
        self._lapses += 1
        self.rate = min(self.rate / 2, GENTLE_RATE)
        log.warning("DNS has stopped answering. The search waits, then asks %g times a second.", self.rate)
        for _ in range(TRIES_WHILE_REFUSED):
            await asyncio.sleep(self.settings.crawl_max_wait / TRIES_WHILE_REFUSED)
            if await self._query(self.settings.dns_witness):
                return True
        return False

    def _give_up(self, reason: str) -> None:
        if not self._outage:
            log.warning("%s. No more domains are guessed in this build.", reason)
        self._outage = reason
        raise ServiceError(reason)

    async def _addresses(self, name: str) -> Addresses | None:
        """Nothing exists below a name that does not (RFC 8020), so `www` is asked only of one with no address."""
        for host in (name, f"www.{name}"):
            try:
                if found := await self._answer(host):
                    return found
            except dns.resolver.NXDOMAIN:
                break
            except dns.exception.DNSException:
                return None
        return Addresses()

    async def _query(self, name: str) -> Addresses:
        try:
            return await self._answer(name)
        except dns.exception.DNSException:
            return Addresses()

    async def _answer(self, name: str, tries: int = TRIES) -> Addresses:
        try:
            async with self._places:
                await self._pace()
                answer = await self._client.resolve(f"{name}.", "A", raise_on_no_answer=False, lifetime=QUERY_SECONDS)
        except dns.exception.Timeout:
            if tries == 1:
                raise
            return await self._answer(name, tries - 1)  # a busy machine misses replies too
        return Addresses(record.to_text() for record in answer.rrset or ())

    async def _pace(self) -> None:
        async with self._query_turn:
            await asyncio.sleep(self._next_query - time.monotonic())
            self._next_query = max(self._next_query, time.monotonic() - CATCH_UP_SECONDS) + 1 / self.rate

    @cached_property
    def _client(self) -> dns.asyncresolver.Resolver:
        client = dns.asyncresolver.Resolver(configure=not self.settings.dns_server)
        if self.settings.dns_server:
            address, client.port = endpoint_of(self.settings.dns_server)
            client.nameservers = [address]
        return client
