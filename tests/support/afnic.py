"""AFNIC's page of open data, and its monthly list of `.fr` names."""

import io
import zipfile
from datetime import date

from flask import Flask, request, send_file

HEADER = (
    "Nom de domaine;Pays BE;Departement BE;Ville BE;Nom BE;Sous domaine;Type du titulaire;Pays titulaire;"
    "Departement titulaire;Domaine IDN;Date de création;Date de retrait du WHOIS"
)


def zipped(names, withdrawn=(), header=HEADER, encoding="utf-8"):
    rows = [f'{name};FR;59;LILLE;"HÉBERGÉ; SAS";fr;;;;0;28-01-2022;' for name in names]
    rows += [f"{name};FR;59;LILLE;NUAGE;fr;;;;0;28-01-2012;03-02-2019" for name in withdrawn]
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("OPENDATA_A-NomsDeDomaineEnPointFr.csv", "\r\n".join([header, *rows]).encode(encoding))
    return content.getvalue()


class Afnic:
    def __init__(self, loopback, folder, names=("toits.fr",)):
        self.month, self.content, self.asked = f"{date.today():%Y%m}", zipped(names), []
        app = Flask(__name__)
        app.before_request(lambda: self.asked.append(request.path))
        app.get("/")(self._page)
        app.get("/files/<name>")(self._file)
        self.settings = {"afnic_url": loopback(app) + "/", "afnic_download_from": 1, "cache_dir": folder}

    def _page(self):
        files = [
            "201901_OPENDATA_A.zip",
            f"{self.month}_OPENDATA_A-NomsDeDomaineEnPointFr.zip",
            "209901_OPENDATA_B.zip",
        ]
        return "".join(f'<a href="files/{name}">{name}</a>' for name in files)

    def _file(self, name):
        assert name.startswith(self.month)
        return send_file(io.BytesIO(self.content), "application/zip")
