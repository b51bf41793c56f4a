"""The language of a request, and Flask-Babel over the catalogues of `kg.core.i18n`.

In a template, `_` and `ngettext` give plain text, which is then escaped, values and all.
"""

from datetime import date

import flask_babel
from babel import Locale
from babel.support import NullTranslations
from flask import Flask, Response, request

from kg.core.i18n import DEFAULT_LANGUAGE, languages, translations

COOKIE = "lang"
COOKIE_SECONDS = 365 * 24 * 3600
REGIONAL_FORMATS = {"en": "en_GB"}  # the day before the month
PLURAL_SAMPLES = (0, 1, 2, 3, 5, 11, 100, 1_000_000)  # a number of each plural category, in any language


class _Catalogues(flask_babel.Domain):
    """Flask-Babel's own domain reads `.mo` files, which we do not keep."""

    def get_translations(self) -> NullTranslations:
        return translations(language())


def localise(app: Flask) -> None:
    """Gives the application its translations, and its templates the language's formats."""
    babel = flask_babel.Babel(app, configure_jinja=False, locale_selector=_locale)
    babel.domain_instance = _Catalogues()
    app.jinja_env.filters.update(number=number, percent=flask_babel.format_percent, day=day)
    app.jinja_env.globals.update(
        _=flask_babel.gettext,
        ngettext=ngettext,
        plural_forms=plural_forms,
        language=language,
        languages={code: (Locale.parse(code).display_name or code).capitalize() for code in languages()},
    )
    app.after_request(_remember_choice)


def language() -> str:
    """From `?lang=`, else the last choice, else the browser's preference, else French."""
    return _chosen() or request.accept_languages.best_match(languages(), DEFAULT_LANGUAGE)


def names_a_language() -> bool:
    """True of any browser, and of a program that asks for one."""
    return bool(_chosen()) or any(code != "*" for code in request.accept_languages.values())


def ngettext(singular: str, plural: str, amount: int, /, **values: object) -> str:
    """The form that suits the amount, for which `%(num)s` stands, in the language's format."""
    return translations(language()).ngettext(singular, plural, amount) % {"num": number(amount), **values}


def plural_forms(singular: str, plural: str) -> dict[str, str]:
    """For a script: the message, `%(num)s` still in it, under each category of `Intl.PluralRules`."""
    category, catalogue = flask_babel.get_locale().plural_form, translations(language())
    return {category(amount): catalogue.ngettext(singular, plural, amount) for amount in PLURAL_SAMPLES}


def number(value: float) -> str:
    return str(flask_babel.format_decimal(round(value, 1)))


def day(value: date | str) -> str:
    """A date, or ISO 8601 text, in the language's format."""
    return str(flask_babel.format_date(date.fromisoformat(value[:10]) if isinstance(value, str) else value))


def _chosen() -> str | None:
    return next((code for code in (request.args.get("lang"), request.cookies.get(COOKIE)) if code in languages()), None)


def _locale() -> str:
    return REGIONAL_FORMATS.get(code := language(), code)


def _remember_choice(response: Response) -> Response:
    if response.mimetype == "text/html":
        response.vary.update(["Accept-Language", "Cookie"])
        if (chosen := request.args.get("lang", "")) in languages():
            response.set_cookie(COOKIE, chosen, COOKIE_SECONDS, path=request.script_root or "/", samesite="Lax")
    return response
