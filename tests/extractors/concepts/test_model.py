import tomllib

from benchmarks.fit_concepts import Example, fit, weights_file
from extractors.concepts.model import WEIGHTS_FILE, shipped_weights
from extractors.evaluation import Label
from extractors.text.wordlists import DATA_FOLDER
from tests.support.concepts import codes, documents, invented_sites, read, shipped_reader


def test_the_shipped_weights_are_as_the_fitter_writes_them():
    assert weights_file(shipped_weights()) == (DATA_FOLDER / f"{WEIGHTS_FILE}.toml").read_text(encoding="utf-8")


def test_fitting_gives_weights_that_read_the_labelled_sites(monkeypatch):
    reader, sites = shipped_reader(), list(invented_sites())[::5]
    shipped = reader.weights
    monkeypatch.setattr(reader, "weights", shipped)  # restored afterwards
    labels = (Label(site=site.title, naf=site.main[:1], naf_main=site.main, naf_ok=site.defensible) for site in sites)
    fitted = fit(reader, [Example(documents(site.markup), label, 1) for site, label in zip(sites, labels, strict=True)])
    assert fitted.ranker != shipped.ranker and fitted.product == shipped.product  # no product is labelled
    assert tomllib.loads(weights_file(fitted))["main"]["bias"] == round(fitted.main.bias, 2)
    assert sum(next(iter(codes(read(site.markup, reader))), None) in site.main for site in sites) > 0.9 * len(sites)
