"""Source discovery in the browser: profiles, live progress, results and feedback. All of it is for editors only."""

import math
from contextlib import suppress
from typing import Any

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from kg.core.urls import typed_url
from kg.core.workspace import WorkspaceBusyError
from kg.sources.discovery.alerts import feed
from kg.sources.discovery.leads import offer_leads
from kg.sources.discovery.profile import OFFERED
from kg.sources.discovery.results import results_of
from kg.sources.discovery.session import Session, names_in
from kg.tools.discover.running import is_busy, prepare, start_in_background
from kg.web import context
from kg.web.editing import require_editor
from kg.web.errors import explained
from kg.web.language import language
from ontologies.errors import InputError, Message

blueprint = Blueprint("discover", __name__, url_prefix="/discover")
blueprint.before_request(require_editor)

MAX_EXAMPLES = 50
LONGEST_TEXT = 100
SHOWN = 50
LATEST = 5
PLAIN_FIELDS = ("title", "strategy", "query")
NUMBER_FIELDS = ("delta", "keyword_count", "concept_count", "threshold")
MARKS = {"relevant": True, "irrelevant": False, "none": None}


def _session(name: str) -> Session:
    if name not in names_in(context.workspace()):
        abort(404, Message("There is no such profile."))
    return Session(context.workspace(), context.settings(), name)


@blueprint.route("", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    status = 200
    if request.method == "POST":
        try:
            return redirect(url_for(".profile", name=_create()), 303)
        except InputError as error:
            flash(explained(error.message), "error")
            status = 400
    return render_template("discover/index.html", profiles=list(map(_summary, names_in(context.workspace())))), status


def _create() -> str:
    typed = request.form.get("examples", "").split()
    if len(typed) > MAX_EXAMPLES:
        raise InputError(Message("Give at most %(most)s examples.", most=MAX_EXAMPLES))
    urls = []
    for text in typed:
        if not (url := typed_url(text)):  # a path would name a file of the server
            raise InputError(Message("This is not a web address: %(text)s", text=text[:LONGEST_TEXT]))
        urls.append(url)
    firm, title = request.form.get("firm", "").strip(), request.form.get("title", "").strip()[:LONGEST_TEXT]
    return prepare(context.workspace(), context.settings(), urls, firm=firm, title=title or None)


def _summary(name: str) -> dict[str, Any]:
    try:
        with _session(name) as session:
            return {"name": name, "profile": session.profile, **_progress(session)}
    except InputError as error:
        return {"name": name, "error": explained(error.message)}


def _progress(session: Session) -> dict[str, Any]:
    crawl_log = session.crawl_log
    return {
        "running": is_busy(session),
        "counts": crawl_log.counts(),
        "budget": crawl_log.get("run", {}).get("budget", 0),
        "error": crawl_log.get("failure", {}).get(language()),
        "latest": crawl_log.latest(LATEST),
        **crawl_log.get("progress", {"spent": 0, "waiting": None}),
    }


@blueprint.route("/<name>/profile", methods=["GET", "POST"])
def profile(name: str) -> ResponseReturnValue:
    with _session(name) as session:
        if request.method == "POST":
            try:
                session.update(**_changes(session))
                flash(gettext("The profile is saved."), "success")
            except InputError as error:
                flash(explained(error.message), "error")
            return redirect(url_for(".profile", name=name), 303)
        labels = session.concept_labels()
        read = {entry.example for entry, _ in session.crawl_log.pages("example IS NOT NULL")}
        return render_template(
            "discover/profile.html", name=name, profile=session.profile, labels=labels, offered=OFFERED, read=read
        )


@blueprint.get("/<name>")
def results(name: str) -> ResponseReturnValue:
    with _session(name) as session:
        state, found = _progress(session), results_of(session)
        return render_template(
            "discover/results.html",
            name=name,
            profile=found.profile,
            results=found,
            view=request.args.get("view") or ("sites" if found.sites or not found.pages else "pages"),
            shown=max(request.args.get("shown", SHOWN, int), 1),
            search=session.crawl_log.get("search"),
            **state,
        )


@blueprint.get("/<name>/progress")
def progress(name: str) -> ResponseReturnValue:
    with _session(name) as session:
        return render_template("discover/progress.html", name=name, **_progress(session))


@blueprint.post("/<name>/crawl")
def crawl(name: str) -> ResponseReturnValue:
    with _session(name) as session:
        if "stop" in request.form:
            session.stop()
        else:
            try:
                pages, minutes = (_number(request.form.get(field, "")) for field in ("pages", "minutes"))
                budget = context.settings().discovery_max_pages if pages is None else int(pages)
                start_in_background(session, budget, minutes and 60 * minutes, monitor="monitor" in request.form)
            except (InputError, WorkspaceBusyError) as error:
                flash(explained(error.message), "error")
    return redirect(url_for(".results", name=name), 303)


@blueprint.post("/<name>/mark")
def mark(name: str) -> ResponseReturnValue:
    form = request.form
    if form.get("mark") not in MARKS:
        abort(400, Message("`mark` is one of %(choices)s.", choices=", ".join(MARKS)))
    relevant, view = MARKS[form["mark"]], form.get("view")
    with _session(name) as session:
        # A site is liked for its best page, and not for its legal notice too.
        session.mark(form.get("url", ""), relevant, whole_site=view == "sites" and relevant is False)
        offer_leads(session, results_of(session))
    return redirect(url_for(".results", name=name, view=view), 303)


@blueprint.get("/<name>/alerts.atom")
def alerts(name: str) -> ResponseReturnValue:
    with _session(name) as session:
        return Response(feed(session), mimetype="application/atom+xml")


def _number(text: str) -> float | None:
    """The number typed, with a comma or a point; None if blank."""
    if not text.strip():
        return None
    with suppress(ValueError):
        if 0 <= (value := float(text.replace(",", "."))) < math.inf:
            return value
    raise InputError(Message("%(text)r is not a number of 0 or more.", text=text[:LONGEST_TEXT]))


def _changes(session: Session) -> dict[str, Any]:
    """What the user touched and no more, so that a form left open does not undo feedback given meanwhile."""
    form, profile = request.form, session.profile
    changes: dict[str, Any] = {name: form.get(name) for name in PLAIN_FIELDS}
    changes |= {name: _number(form.get(name, "")) for name in NUMBER_FIELDS}
    changes |= {"publish": "publish" in form, "exclude": _lines(form.get("exclude", ""))}
    for part in ("keywords", "concepts"):
        weights, kept = dict(getattr(profile, part)), form.getlist(f"{part}-keep")
        columns = (form.getlist(f"{part}-{name}") for name in ("term", "was", "weight"))
        for term, shown, typed in zip(*columns, strict=False):
            if term not in kept:
                weights[term] = 0
            elif (weight := _number(typed)) is not None and weight != _number(shown):
                weights[term] = weight
        added = _lines(form.get(f"{part}-add", ""))
        if part == "concepts" and (unknown := [name for name in added if not session.linking.named(name)]):
            raise InputError(Message("The linker knows no concept %(name)r.", name=unknown[0]))
        changes[part] = weights | dict.fromkeys(added, 1)
    return changes


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
