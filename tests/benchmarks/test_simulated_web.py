import pytest

from benchmarks.simulated_web.hosts import World
from benchmarks.simulated_web.lists import OpenLists


@pytest.fixture(scope="module")
def world():
    return World(2000, seed=1)


def test_a_fifth_of_the_firms_have_a_site_and_more_open_later(world):
    later = World(2000, seed=1)
    later.month = 1
    assert 0.18 < len(world.sites()) / len(world.firms) < 0.23
    assert set(world.sites()) < set(later.sites())


def test_who_holds_a_name_depends_on_the_seed_and_the_name_alone(world):
    names, smaller, other = [f"toitures-{n}.com" for n in range(300)], World(10, seed=1), World(10, seed=2)
    assert (
        list(map(world.host, names)) == list(map(smaller.host, reversed(names)))[::-1] != list(map(other.host, names))
    )


def test_the_list_of_fr_names_agrees_with_dns(world):
    guessed = {f"toitures-{n}.fr" for n in range(300)}
    listed = OpenLists(world, guessed).fr_names
    assert guessed & listed == set(filter(world.host, guessed)) != set()
    assert sum(host.domain in listed for host in world.sites()) > 0.4 * len(world.sites())
