"""What the graph covers, and where sites and the registry disagree."""

from collections import Counter
from collections.abc import Sequence

from flask import Blueprint, abort, render_template, request

from kg.web import context
from kg.web.display import Paging
from ontologies.errors import Message, either

blueprint = Blueprint("overview", __name__)
BARS = 12
PAIRS = 8  # of a declared and an observed activity
PAGE_SIZE = 15
LIST_PAGE_SIZE = 100


@blueprint.get("/overview")
def index() -> str:
    from kg.web.figures import AGREEMENTS, figures

    known = figures(context.snapshot())
    agreements = Counter(firm.agreement for firm in known.comparisons)
    shown = _choice("agreement", AGREEMENTS[1:]) or ("different" if agreements["different"] else "wider")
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
        signs=known.signs([firm.siren for firm in firms[paging.rows]]),
        paging=paging,
    )


@blueprint.get("/overview/<any(towns, trades):by>")
def coverage(by: str) -> str:
    from kg.web.figures import figures

    rows = getattr(figures(context.snapshot()), by)
    paging = Paging.asked(len(rows), LIST_PAGE_SIZE)
    return render_template("coverage.html", by=by, rows=rows[paging.rows], paging=paging)


@blueprint.get("/overview/firms")
def firms() -> str:
    """Those behind a count of websites."""
    from kg.web.figures import SITE_STATUSES, figures

    known, status = figures(context.snapshot()), _choice("site", SITE_STATUSES)
    counts = known.site_statuses
    paging = Paging.asked(counts.get(status, 0) if status else sum(counts.values()), LIST_PAGE_SIZE)
    rows = known.firms(status, paging.rows)
    signs = known.signs([siren for siren, _ in rows])
    return render_template("overview_firms.html", status=status, rows=rows, signs=signs, paging=paging)


@blueprint.get("/overview/comparisons")
def comparisons() -> str:
    """The firms behind a count of what sites show."""
    from kg.web.figures import AGREEMENTS, figures

    known, agreement = figures(context.snapshot()), _choice("agreement", AGREEMENTS)
    pair = request.args.get("declared"), request.args.get("observed")
    firms = [firm for firm in known.comparisons if agreement in (None, firm.agreement)]
    firms = [firm for firm in firms if pair == (firm.declared, firm.other)] if any(pair) else firms
    paging = Paging.asked(len(firms), LIST_PAGE_SIZE)
    shown = firms[paging.rows]
    signs = known.signs([firm.siren for firm in shown])
    return render_template("overview_firms.html", agreement=agreement, compared=shown, signs=signs, paging=paging)


def _choice(name: str, choices: Sequence[str]) -> str | None:
    if (given := request.args.get(name) or None) and given not in choices:
        abort(400, Message("The %(name)s should be %(choices)s.", name=name, choices=either(choices)))
    return given
