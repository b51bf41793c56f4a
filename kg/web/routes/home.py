"""The front page."""

from flask import Blueprint, render_template

from kg.web import context

blueprint = Blueprint("home", __name__)
IDEAS = 5


@blueprint.get("/")
def index() -> str:
    from kg.web.figures import figures

    known = figures(context.snapshot())
    return render_template("home.html", specialities=known.specialities[:IDEAS], towns=known.towns[:IDEAS])
