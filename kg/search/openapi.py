"""The OpenAPI description of the search. Its schemas come from the classes that the search returns."""

from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from kg.core.i18n import DEFAULT_LANGUAGE, languages
from kg.search.formats import MEDIA_TYPES
from kg.search.request import BASES, LARGEST_RADIUS, LONGEST_TEXT, MOST_RESULTS
from kg.search.results import Results, Suggestion

_TEXT = {"type": "string", "maxLength": LONGEST_TEXT}
_TEXTS = {"type": "array", "items": _TEXT}
_PARAMETERS: dict[str, tuple[str, dict[str, Any]]] = {
    "q": ("Words, a trade, a code, a name, a SIREN, a contact or a place: `zingueur près de Langon`.", _TEXT),
    "lang": ("Language of labels and notes.", {"enum": list(languages()), "default": DEFAULT_LANGUAGE}),
    "near": ("A street, commune, postcode, department, EPCI, region, or `latitude,longitude`.", _TEXT),
    "radius": ("Kilometres around the place.", {"type": "number", "exclusiveMinimum": 0, "maximum": LARGEST_RADIUS}),
    "bbox": ("`west,south,east,north` in degrees. It replaces every other place.", _TEXT),
    "activity": ("NAF codes of any level and either edition, specialities, or concept IRIs.", _TEXTS),
    "product": ("CPF codes.", _TEXTS),
    "job": ("ROME codes.", _TEXTS),
    "town": ("INSEE codes or names of communes.", _TEXTS),
    "size": ("INSEE staff bands, such as `03`.", _TEXTS),
    "has_site": ("Whether a website is known.", {"type": "boolean"}),
    **{basis: (f"Codes or IRIs of concepts, counting only those that are {basis}.", _TEXTS) for basis in BASES},
    "siren": ("Only these firms' establishments.", _TEXTS),
    "group": (
        "Whether the branches of a firm that `q` names make one hit. Never in a download.",
        {"type": "boolean", "default": True},
    ),
    "facets": ("Whether to count facets.", {"type": "boolean", "default": True}),
    "limit": ("Default: 10, and all for a download.", {"type": "integer", "minimum": 0, "maximum": MOST_RESULTS}),
    "offset": ("Results to skip.", {"type": "integer", "minimum": 0, "default": 0}),
    "format": ("Overrides the Accept header.", {"enum": ["json", "html", *MEDIA_TYPES]}),
}
_REFERENCE = "#/components/schemas/{model}"


def description(root: str) -> dict[str, Any]:
    types: list[Any] = [(kind.__name__, "serialization", TypeAdapter(kind)) for kind in (Results, Suggestion)]
    schemas = TypeAdapter.json_schemas(types, ref_template=_REFERENCE)[1]["$defs"]
    schemas["Error"] = _object(status={"type": "integer"}, error={"type": "string"})
    files: dict[str, Any] = {media.partition(";")[0]: {} for media in MEDIA_TYPES.values()}
    suggestions = _object(suggestions={"type": "array", "items": _named("Suggestion")})
    return {
        "openapi": "3.1.0",
        "info": {"title": "Enseigne search", "version": version("enseigne")},
        "servers": [{"url": root or "/"}],
        "paths": {
            "/search": _get(
                "search", "Establishments by place, theme and text", [*_PARAMETERS], _json(_named("Results")) | files
            ),
            "/search/suggestions": _get("suggest", "Completions while typing", ["q", "lang"], _json(suggestions)),
        },
        "components": {"schemas": schemas},
    }


def _get(name: str, summary: str, parameters: list[str], content: dict[str, Any]) -> dict[str, Any]:
    described = [
        {"name": key, "in": "query", "description": _PARAMETERS[key][0], "schema": _PARAMETERS[key][1]}
        for key in parameters
    ]
    responses = {
        "200": {"description": summary, "content": content},
        "400": {"description": "A parameter cannot be used as given.", "content": _json(_named("Error"))},
    }
    return {"get": {"operationId": name, "summary": summary, "parameters": described, "responses": responses}}


def _named(model: str) -> dict[str, str]:
    return {"$ref": _REFERENCE.format(model=model)}


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}
