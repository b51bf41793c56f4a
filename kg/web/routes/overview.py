"""What the graph covers, and where sites and the registry disagree."""

from collections import Counter

from flask import Blueprint, abort, render_template, request

from kg.web import context
from kg.web.display import Paging
from ontologies.errors import Message, either

blueprint = Blueprint("overview", __name__)
BARS = 12
PAIRS = 8  # of a declared and an observed activity
PAGE_SIZE = 15
COVERAGE_PAGE_SIZE = 100


@blueprint.get("/overview")
def index() -> str:
    from kg.web.figures import AGREEMENTS, figures

    known = figures(context.snapshot())
    agreements = Counter(firm.agreement for firm in known.comparisons)
    shown = request.args.get("agreement", "different" if agreements["different"] else "wider")
    if shown not in AGREEMENTS[1:]:
        abort(400, Message("The agreement should be %(choices)s.", choices=either(AGREEMENTS[1:])))
    firms = [firm for firm in known.comparisons if firm.agreement == shown]
    paging = Paging.asked(len(firms), PAGE_SIZE)
    pairs = Counter((firm.declared, firm.other) for firm in firms).most_common(PAIRS)
    return render_template(
        "overview.html",
        figures=known,
        bars=BARS,
        agreements={name: agreements[name] for name in AGREEMENTS},
        shown=shown,
        pairs=[(pair, count) for pair, count in pairs if count > 1],
        firms=firms[paging.rows],
        paging=paging,
    )


@blueprint.get("/overview/<any(towns, trades):by>")
def coverage(by: str) -> str:
    from kg.web.figures import figures

    rows = getattr(figures(context.snapshot()), by)
    paging = Paging.asked(len(rows), COVERAGE_PAGE_SIZE)
    return render_template("coverage.html", by=by, rows=rows[paging.rows], paging=paging)
