"""Browser libraries, served from the Python packages that ship them, so that no page depends on another host."""

from flask import Blueprint, Response, send_from_directory
from xstatic.pkg import leaflet, leaflet_markercluster

blueprint = Blueprint("libraries", __name__)
FOLDERS = {"leaflet": leaflet.BASE_DIR, "markercluster": leaflet_markercluster.BASE_DIR}


@blueprint.get(f"/libraries/<any({', '.join(FOLDERS)}):library>/<path:filename>")
def file(library: str, filename: str) -> Response:
    return send_from_directory(FOLDERS[library], filename)
