import asyncio
from itertools import count

import pytest

from kg.core.settings import Settings
from kg.sources.websites.resolver import Resolver, can_resolve
from ontologies.errors import ServiceError
from tests.support.resolver import WITNESS


def existing(dns, names, **settings):
    resolver = Resolver(Settings(**dns.settings | {"crawl_max_wait": 0.1} | settings))
    return asyncio.run(resolver.existing(names))


def test_an_absent_name_costs_one_query_and_www_is_asked_only_of_a_name_with_no_address(dns):
    dns.names |= {"a.fr": "192.0.2.2", "b.fr": None, "www.b.fr": "192.0.2.3", "c.fr": None, "lame.fr": "SERVFAIL"}
    answers = existing(dns, ["a.fr", "b.fr", "c.fr", "d.fr", "lame.fr"])
    assert answers == {"a.fr": True, "b.fr": True, "c.fr": False, "d.fr": False, "lame.fr": None}
    assert dns.queries.count("d.fr") == 1 and {"www.a.fr", "www.d.fr"}.isdisjoint(dns.queries)


def test_queries_are_paced(dns):
    existing(dns, [f"{number}.fr" for number in range(21)], dns_rate=100)
    assert dns.times[21] - dns.times[0] >= 0.14


def test_the_address_that_a_resolver_gives_for_every_name_is_no_answer(dns, caplog):
    dns.names["a.fr"], dns.otherwise = "192.0.2.2", lambda name: "192.0.2.99"
    assert existing(dns, ["a.fr", "b.fr", "b.com"]) == {"a.fr": True, "b.fr": False, "b.com": False}
    assert caplog.text.count("names that do not exist") == 1


def test_a_resolver_that_makes_up_a_new_address_for_every_name_is_given_up(dns):
    numbers = count(2)
    dns.otherwise = lambda name: f"192.0.2.{next(numbers)}"
    with pytest.raises(ServiceError, match=r"every \.fr name"):
        existing(dns, ["a.fr"])


def test_a_resolver_that_refuses_for_a_while_is_waited_for_and_asked_again(dns, caplog):
    dns.names["a.fr"], dns.refused = "192.0.2.2", range(2, 7)
    assert existing(dns, ["a.fr", "b.fr"]) == {"a.fr": True, "b.fr": False}
    assert "12 times a second" in caplog.text


def test_absent_names_are_not_believed_of_a_resolver_that_has_lost_the_witness_too(dns):
    dns.otherwise = lambda name: (dns.names.pop(WITNESS, None), "NXDOMAIN")[1]
    with pytest.raises(ServiceError, match="DNS is down"):
        existing(dns, ["a.fr"])


def test_offline_only_a_resolver_on_loopback_is_asked():
    assert can_resolve(Settings(dns_server="127.0.0.1:53")) and not can_resolve(Settings(dns_server="192.0.2.1:53"))
