"""What every page's template can count on."""

from typing import Any

from flask import Blueprint, Response, request
from flask.blueprints import BlueprintSetupState

from kg.web import display, language
from kg.web.context import site_root
from kg.web.display import menu, varied

blueprint = Blueprint("layout", __name__)
YEAR = 365 * 24 * 3600


@blueprint.record_once
def equip_templates(state: BlueprintSetupState) -> None:
    jinja: Any = state.app.jinja_env
    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.filters.update(number=language.number, percent=language.percent, day=language.day)
    jinja.globals.update(
        _=language.gettext,
        ngettext=language.ngettext,
        language=language.language,
        languages=language.LANGUAGES,
        display=display,
        endpoints=state.app.view_functions.keys,
        menu=menu,
        site_root=site_root,
        varied=varied,
    )


@blueprint.after_app_request
def remember_language(response: Response) -> Response:
    if response.mimetype == "text/html":
        response.vary.update(["Accept-Language", "Cookie"])
        if (chosen := request.args.get("lang")) in language.LANGUAGES:
            response.set_cookie(language.COOKIE, chosen, YEAR, path=request.script_root or "/", samesite="Lax")
    return response
