import pytest

from kg.sources.open_lists.rge import Rge
from ontologies.errors import InputError
from tests.support.build import write_csv
from tests.support.lead_services import asked_about


def test_a_registry_file_is_not_taken_for_a_list_of_qualifications(tmp_path):
    with pytest.raises(InputError, match="domaine"):
        Rge().read_file(
            write_csv(tmp_path / "firms.csv", [{"siret": "00090001900019", "nom": "A"}]), asked_about(["000900019"])
        )


def test_qualifications_retyped_in_a_spreadsheet_keep_their_end_date(tmp_path, caplog):
    rows = [
        {"SIRET": siret, "Domaine": "Isolation", "Date de fin": "01/02/2020"}
        for siret in ("000.900.019.00019", "90001900019.0", "9,00E+10")
    ]
    read = Rge().read_file(write_csv(tmp_path / "rge.csv", rows), asked_about(["000900019"]))
    assert [(row["siret"], row["lien_date_fin"]) for row in read] == [("00090001900019", "01/02/2020")] * 2
    assert "1 rows are set aside, from row 4" in caplog.text
