"""Streets that share a name."""

from dataclasses import replace

import polars as pl

from kg.core.settings import Settings
from kg.sources.geocode import geocode
from kg.sources.registry import Selection, load_registry
from tests.support.geocoder import Address, ban_file
from tests.support.registry import registry_services, service_settings, siren, siret, write_csv

TOWN = "Chemillé-en-Anjou"
SEAT = Address(1, "Rue de la Gare", -0.72, 47.21, "", "49120", "49092", TOWN, "49092", "Chemillé", importance=0.1)
NORTH = replace(SEAT, lon=-0.73, lat=47.28, former="49169", former_name="La Jumellière", importance=0)
EAST = replace(NORTH, lon=-0.60, lat=47.22, postcode="49670", former="49153", former_name="Valanjou")
TWINS = [SEAT, NORTH, EAST, replace(SEAT, number=5), replace(SEAT, street="Rue des Lys")]
COARSE = ("municipality", "49092")
CASES = [
    ({"supplement": "LA JUMELLIERE"}, ("housenumber", NORTH.id)),
    ({"supplement": "Bât. B, Jumellière"}, ("housenumber", NORTH.id)),
    ({"town": "La Jumellière"}, ("housenumber", NORTH.id)),
    ({"commune": "49169"}, ("housenumber", NORTH.id)),
    ({"street": "rue de la Gare (La Jumellière)"}, ("housenumber", NORTH.id)),
    ({"town": "Chemillé"}, ("housenumber", SEAT.id)),
    ({"postcode": "49670"}, ("housenumber", EAST.id)),
    ({"postcode": "49670", "number": "5"}, ("street", EAST.street_id)),
    ({"commune": "49169", "number": "5"}, ("street", NORTH.street_id)),
    ({"street": "rue des Lys"}, ("housenumber", TWINS[-1].id)),
    ({"number": "5"}, ("housenumber", TWINS[-2].id)),
    ({}, COARSE),
    ({"number": None}, COARSE),
    ({"supplement": "ZA route de Chemillé"}, COARSE),
    ({"supplement": "Chemillé en Anjou"}, COARSE),
    ({"street": "rue des Lys", "supplement": "La Jumellière"}, COARSE),
]


def placed(rows, files, folder, **settings):
    usual = {"number": "1", "street": "rue de la Gare", "postcode": "49120", "town": TOWN}
    found = geocode(pl.DataFrame([usual | row for row in rows]), files, folder, Settings(cache_dir=folder, **settings))
    return found.select("precision", "ban_id").rows()


def saved(addresses, folder):
    (folder / "ban.csv.gz").write_bytes(ban_file(addresses))
    return [folder / "ban.csv.gz"]


def test_files_tell_twins_apart_or_give_the_commune(tmp_path):
    rows, answers = zip(*CASES, strict=True)
    assert placed(rows, saved(TWINS, tmp_path), tmp_path) == list(answers)


def test_the_service_tells_twins_apart_or_gives_the_commune(tmp_path, loopback):
    rows, answers = zip(*CASES, strict=True)
    assert placed(rows, [], tmp_path, **service_settings(loopback(registry_services([], TWINS)))) == list(answers)


def test_a_file_may_give_the_former_commune_in_the_streets_name_only(tmp_path):
    twins = [replace(a, street=f"{a.street} ({a.former_name})", former="", former_name="") for a in (SEAT, NORTH)]
    found = placed([{"town": "La Jumellière"}, {}], saved(twins, tmp_path), tmp_path)
    assert found == [("housenumber", twins[1].id), COARSE]


def test_a_street_listed_twice_in_one_place_is_no_twin(tmp_path):
    files = saved([SEAT, replace(NORTH, lon=SEAT.lon, lat=SEAT.lat + 0.0001)], tmp_path)
    assert placed([{}], files, tmp_path)[0][0] == "housenumber"


def test_a_registry_files_former_code_reaches_the_geocoder(tmp_path):
    row = {"siret": siret(siren(1)), "adresse": "1 rue de la Gare", "code commune": "49169"}
    registry = load_registry([write_csv(tmp_path / "firms.csv", [row])], Selection(), tmp_path, Settings())
    found = geocode(registry.establishments, saved(TWINS, tmp_path), tmp_path, Settings())
    assert found.select("commune", "ban_id").rows() == [("49092", NORTH.id)]
