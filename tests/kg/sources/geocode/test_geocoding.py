import polars as pl
import pytest
from flask import Flask, Response

from kg.core.settings import Settings
from kg.sources.geocode import geocode
from ontologies.errors import InputError
from tests.support.geocoder import Address, add_ban_routes, ban_file
from tests.support.registry import registry_services, service_settings

NANTES = Address(3, "Rue Crébillon", -1.56, 47.21, postcode="44000", commune="44109", town="Nantes")
PARIS = Address(8, "Rue des Ormes", 2.37, 48.86, postcode="75011", commune="75111", town="Paris")
ADDRESSES = [
    Address(1, lon=-0.351),
    Address(1, lon=-0.352, repetition="bis"),
    Address(9, lon=-0.359),
    Address(2, "Avenue du Général Louis Ferrand", -0.36),
    Address(2, "Rue du 8 Mai 1945", -0.37),
    Address(99999, "Le Haut Bommes", -0.38),
    NANTES,
    PARIS,
]


def asking(number=None, street=None, postcode="33210", town="Pujols-sur-Ciron", **more):
    return {"number": number, "street": street, "postcode": postcode, "town": town, **more}


@pytest.fixture
def place(tmp_path):
    def run(*rows, files=(), **settings):
        found = geocode(pl.DataFrame(rows), files, tmp_path / "geocode", Settings(cache_dir=tmp_path, **settings))
        return found.select("precision", "lon").rows()

    return run


@pytest.fixture
def ban(tmp_path):
    (tmp_path / "ban.csv.gz").write_bytes(ban_file(ADDRESSES))
    return [tmp_path / "ban.csv.gz"]


@pytest.mark.parametrize(
    ("address", "answer"),
    [
        (asking("1", "RUE DES PINS"), ("housenumber", -0.351)),
        (asking("1 B", "r. des pins BP 12"), ("housenumber", -0.352)),
        (asking("9-11", "rue des Pins", town=None), ("housenumber", -0.359)),
        (asking("7", "rue des Pins"), ("street", -0.359)),
        (asking(None, "rue des Pins"), ("street", -0.351)),
        (asking("2", "AV GAL FERRAND"), ("housenumber", -0.36)),
        (asking("2", "avenue du général Louis Ferand"), ("housenumber", -0.36)),
        (asking(None, "LD HAUT BOMMES"), ("locality", -0.38)),
        (asking("2", "rue du 9 mai 1945"), ("municipality", -0.3595)),
        (asking("1", "rue des Lys"), ("municipality", -0.3595)),
        (asking("3", "rue Crébillon", "44021", "Nantes Cedex 1"), ("housenumber", -1.56)),
        (asking("8", "rue des Ormes", None, "Paris"), ("housenumber", 2.37)),
        (asking("1", "rue des Pins", "64000", "Pau"), (None, None)),
    ],
)
def test_files_place_an_address_as_finely_as_they_can(place, ban, address, answer):
    assert place(address, files=ban) == [pytest.approx(answer)]


def test_points_are_kept_and_restricted_records_get_none(place, ban):
    rows = (
        asking("1", "rue des Pins", lon=-0.3, lat=44.5, precision="registry"),
        asking("1", "rue des Pins", restricted=True),
    )
    assert place(*rows, files=ban) == [("registry", -0.3), (None, None)]


def test_with_no_source_a_commune_has_the_centre_of_its_known_points(place):
    known = [asking(lon=lon, lat=44.5, precision="registry") for lon in (-0.1, -0.3, -0.4)]
    found = place(*known, asking("1", "rue des Pins"), asking(postcode="64000", town="Pau"))
    assert found[3:] == [("municipality", -0.3), (None, None)]


def test_a_changed_file_is_read_again(place, ban):
    place(asking("1", "rue des Pins"), files=ban)
    ban[0].write_bytes(ban_file([Address(1, lon=-0.2)]))
    assert place(asking("1", "rue des Pins"), files=ban) == [("housenumber", -0.2)]


def test_a_cut_file_is_refused(place, ban):
    ban[0].write_bytes(ban[0].read_bytes()[:-20])
    with pytest.raises(InputError, match="cut short"):
        place(asking(), files=ban)


def test_the_service_is_asked_once_and_without_a_cedex_filter(place, loopback):
    app = registry_services([], ADDRESSES)
    settings = service_settings(loopback(app))
    app.faults.append(Response(status=429, headers={"Retry-After": "0"}))
    for _ in range(2):
        assert place(asking("3", "rue Crébillon", "44021", "Nantes Cedex 1"), **settings) == [("housenumber", -1.56)]
    assert len(app.requests) == 2


def test_a_hit_in_another_department_is_refused(place, loopback):
    elsewhere = Address(1, "Quartier Vauban", 4.9, commune="26362", town="Valence")
    app = Flask(__name__)
    add_ban_routes(
        app, [elsewhere, Address(1, "Rue Haute", -1.18, commune="44003", town="Ancenis-Saint-Géréon")], filters=False
    )
    found = place(asking(None, "Quartier Vauban", "44156", "Ancenis"), **service_settings(loopback(app)))
    assert found == [("municipality", -1.18)]


@pytest.mark.parametrize("fault", [{"status": 500}, {"response": ""}, {"response": "query,q,citycode,longitude\n0,"}])
def test_an_outage_is_not_remembered(place, loopback, fault):
    app = registry_services([], ADDRESSES)
    settings = service_settings(loopback(app)) | {"service_retries": 0}
    app.faults += [Response(**fault), Response(status=500)]
    assert place(asking("1", "rue des Pins"), **settings) == [(None, None)]
    assert place(asking("1", "rue des Pins"), **settings) == [("housenumber", -0.351)]


def test_a_department_with_many_addresses_is_downloaded_once(place, loopback):
    app = registry_services([], ADDRESSES)
    settings = service_settings(loopback(app)) | {"ban_download_from": 2}
    place(asking("1", "rue des Pins"), asking(), **settings)
    assert place(asking("9", "rue des Pins"), **settings) == [("housenumber", -0.359)]
    assert app.requests == ["/ban/adresses-33.csv.gz?"]


def test_typed_bondy_addresses_get_the_national_geocoders_ids(shared, tmp_path):
    folder = shared / "data/reference/ban"
    typed = pl.read_csv(folder / "search-csv-response-old-bondy.csv", separator=";", infer_schema=False)
    typed = typed.rename({"N°": "number", "rue": "street", "ville": "town", "cp": "postcode"})
    found = geocode(typed, [folder / "adresses-93010-bondy.csv.gz"], tmp_path, Settings())
    sure = found.filter(pl.col("result_score").cast(float) >= 0.7)
    print(agreed := (sure["ban_id"] == sure["result_id"]).sum(), "of", sure.height)
    assert agreed >= 0.95 * sure.height
