import pytest

from tests.support.concepts import codes, concepts, html, invented_sites, read, reader_with, shipped_reader

CARPENTER = (
    "Charpentes Lalanne, charpentier à Pujols",
    "<h1>Charpente traditionnelle et ossature bois</h1>",
    "Artisan charpentier depuis 1990, nous taillons et posons vos charpentes en chêne.",
)


def carpenter(*lines):
    return html(*CARPENTER, *lines)


def reason(reading, code):
    return next(rejection.reason for rejection in reading.rejections if code in rejection.value)


def test_an_activity_brings_its_main_product_and_job():
    reading = read(carpenter())
    assert (codes(reading), codes(reading, "cpf"), codes(reading, "rome")[0]) == (["43.91A"], ["43.91.11"], "F1503")
    assert concepts(reading)["naf:43.91A"].confidence > 0.9


@pytest.mark.parametrize("page", ["home", "inner"])
def test_one_sentence_on_zinc_work_is_enough_for_a_carpenter(page):
    line = "Notre atelier a vingt ans. Nous réalisons aussi la zinguerie de votre maison. Devis gratuit."
    reading = read(carpenter(line)) if page == "home" else read(carpenter(), services=html("Services", line))
    assert concepts(reading)["spec:zinguerie"].quote == "Nous réalisons aussi la zinguerie de votre maison."
    assert codes(reading) == ["43.91A", "43.91B"]


def test_a_quotation_from_an_endless_sentence_is_cut_around_the_phrase():
    quote = concepts(read(carpenter("mot " * 500 + "zinguerie " + "mot " * 500)))["spec:zinguerie"].quote
    assert "zinguerie" in quote and len(quote) <= 240


def test_cover_on_an_insurers_site_is_no_roofing():
    reading = read(html("Ribaut, courtier en assurances", "<h2>Une couverture sur mesure</h2>", "La bonne couverture."))
    assert codes(reading) == ["66.22Z"]
    assert "ambiguous" in reason(reading, "43.91B")
    assert not [mention for mention in reading.mentions if mention.code == "43.91B"]


def test_a_surname_or_a_street_is_no_trade():
    page = html("Garage Charpentier", "Mécanique et carrosserie. Pierre Charpentier vous attend rue des Tanneurs.")
    assert codes(read(page)) == ["45.20A"]


def test_an_avocado_on_a_menu_is_no_lawyer():
    menu = html("Restaurant Le Ciron", "<h3>Avocat aux crevettes</h3>", "Tartare d'avocat", "Plat du jour, dessert")
    assert codes(read(menu)) == ["56.10A"]


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("Nous ne faisons pas de zinguerie.", "does not do"),
        ("Nous ne réalisons plus ni maçonnerie ni zinguerie.", "does not do"),
        ("Tous travaux sauf la zinguerie.", "does not do"),
        ("Nos clients sont des architectes et des zingueurs.", "client"),
        ("Nous taillons des fermes pour les zingueurs du canton.", "client"),
        ("Vous êtes zingueur ? Parlons-en.", "client"),
        ("Nous livrons les zingueurs du canton.", "client"),
        ("La zinguerie ne fait pas partie de nos prestations.", "does not do"),
        ("Nous vous recommandons un zingueur de confiance.", "another business"),
        ("Notre partenaire zingueur prend le relais.", "partner"),
        ("L'atelier est en face de la zinguerie Dupont.", "another business"),
        ('<div class="cookie-banner"><p>Zinguerie et traceurs</p></div>', "cookie"),
        ("Une couverture santé pour nos salariés.", "something else"),
    ],
)
def test_a_trade_that_is_not_the_firms_is_rejected_with_the_reason(line, why):
    reading = read(carpenter(line))
    assert codes(reading) == ["43.91A"]
    assert why in reason(reading, "43.91B")


@pytest.mark.parametrize(
    "line",
    [
        "N'hésitez pas à nous confier votre zinguerie.",
        "Nous ne faisons pas seulement du bois : la zinguerie aussi.",
        "Nous ne faisons pas de plomberie, mais nous assurons la zinguerie.",
        "Appelez-nous pour les travaux de zinguerie.",
    ],
)
def test_a_sentence_that_only_looks_like_a_denial_counts(line):
    assert codes(read(carpenter(line))) == ["43.91A", "43.91B"]


def test_the_sites_maker_and_its_legal_notice_say_nothing_of_the_firm():
    legal = html("Mentions légales", "<h1>Mentions légales</h1>", "Hébergement web. Agence web. Zinguerie.")
    reading = read(carpenter("<footer>Site réalisé par Pixel, agence web</footer>"), legal=legal)
    assert codes(reading) == ["43.91A"]
    assert "credits" in reason(reading, "62.01Z") and "legal pages" in reason(reading, "Mentions")


@pytest.mark.parametrize(
    ("title", "code"),
    [
        ("Pose de portails en aluminium", "43.32B"),
        ("Fabricant de portails en aluminium", "25.12Z"),
        ("Salon de coiffure", "96.02A"),
        ("Grossiste pour la coiffure", "46.45Z"),
    ],
)
def test_makers_fitters_and_wholesalers_of_the_same_things_are_told_apart(title, code):
    assert codes(read(html(title, f"<h1>{title}</h1>")))[0] == code


def test_structured_data_settles_a_tie():
    page = html("Maison Roux", "<h2>Plombier</h2>", "<h2>Électricien</h2>")
    for kind, code in (("Plumber", "43.22A"), ("Electrician", "43.21A")):
        assert codes(read(f'<script type="application/ld+json">{{"@type": "{kind}"}}</script>{page}'))[0] == code


@pytest.mark.parametrize(
    "line",
    [
        "Bienvenue sur notre site.",
        "Une photo de la couverture.",
        "Nous sommes à Mâcon.",
        "Une équipe dynamique à votre écoute depuis 1990. Horaires du lundi au vendredi, plan d'accès et parking.",
    ],
)
def test_it_abstains_when_a_site_says_too_little(line):
    assert read(html("Accueil", line)).assertions == []


def test_mentions_are_whole_phrases_on_each_page_that_shows_them():
    menu = ["Zinguerie ornementale", "Reprise de solin"]
    reading = read(html("Couvreur à Pau", menu=menu), tarifs=html("Tarifs", menu=menu))
    said = {(mention.text, mention.scheme, mention.page) for mention in reading.mentions}
    assert {(text, "naf", page) for text in menu for page in ("index.html", "tarifs.html")} <= said
    assert ("Couvreur", "rome", "index.html") in said


def test_official_labels_work_without_the_lexicon():
    page = html("Lalanne", "<h1>Travaux de charpente</h1>", "Nous faisons aussi la zinguerie.")
    assert list(concepts(read(page, shipped_reader(lexicon=False)))) == ["naf:43.91A"]


@pytest.mark.parametrize("lexicon", [True, False])
def test_a_phrase_that_an_ontologist_accepted_counts_even_once(tmp_path, lexicon):
    reader = reader_with(tmp_path, 'naf:43.99A skos:altLabel "calfatage de noues"@fr .', lexicon)
    reading = read(carpenter(), reader, services=html("Services", "Sur demande, calfatage des noues."))
    assert concepts(reading)["naf:43.99A"].quote == "Sur demande, calfatage des noues."


def test_a_user_may_exclude_a_phrase_of_the_lexicon(tmp_path):
    reader = reader_with(tmp_path, 'naf:43.91B ens:excludingLabel "zinguerie"@fr .')
    assert codes(read(carpenter("Nous réalisons la zinguerie."), reader)) == ["43.91A"]


def test_a_users_own_scheme_is_asserted_by_its_labels(tmp_path):
    scheme = """<https://woods.example/> a skos:ConceptScheme .
    <https://woods.example/oak> a skos:Concept ; skos:inScheme <https://woods.example/> ; skos:prefLabel "chêne"@fr .
    <https://woods.example/teak> a skos:Concept ; skos:inScheme <https://woods.example/> ; skos:prefLabel "teck"@fr ."""
    found = concepts(read(carpenter("Nous ne posons pas de teck."), reader_with(tmp_path, scheme)))
    assert [name for name in found if "woods" in name] == ["https://woods.example/oak"]


def test_invented_home_pages_of_many_trades_get_their_main_activity():
    results = [(site, codes(read(site.markup))) for site in invented_sites()]
    missed = [site.title for site, found in results if not found or found[0] not in site.main]
    defensible = [code in site.defensible for site, found in results for code in found]
    assert len(missed) <= 0.04 * len(results), missed
    assert sum(defensible) >= 0.92 * len(defensible)


def test_a_trade_that_is_never_named_is_guessed_by_tfidf():
    line = "Bols, tasses et vases en argile, avec un engobe blanc."
    reading = read(html("Terre d'Anna", line))
    assert codes(reading) == ["23.41Z"] and concepts(reading)["naf:23.41Z"].quote == line
    assert concepts(reading)["naf:23.41Z"].extractor == "concepts/wording" and not reading.mentions


def test_tfidf_alone_gives_no_second_activity():
    assert codes(read(carpenter("Bols, tasses et vases en argile, avec un engobe blanc."))) == ["43.91A"]


def test_a_specialist_does_not_get_the_job_of_the_whole_subclass():
    assert codes(read(html("Léa", "<h1>Ghostwriter et rédactrice freelance</h1>")), "rome") == ["E1119"]


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        (
            (
                "Ordinateurs et écrans",
                "Location de portables, tablettes et imprimantes pour vos séminaires : postes configurés, loyer fixe, données effacées à la restitution.",
            ),
            "77.33Z",
        ),
        (
            (
                "Ordinateurs et écrans",
                "Panne, virus, écran cassé : diagnostic à l'atelier, données récupérées, disque remplacé.",
            ),
            "95.11Z",
        ),
        (
            (
                "Vigne et cave",
                "Un logiciel en ligne pour votre registre : abonnement, démo, fonctionnalités, application mobile, utilisateurs illimités.",
            ),
            "58.29C",
        ),
    ],
)
def test_tfidf_tells_apart_trades_that_speak_of_the_same_goods(lines, code):
    assert codes(read(html(*lines)))[0] == code


def test_a_denied_trade_adds_nothing_to_tfidf():
    assert codes(read(html("Accueil", "Nous ne faisons pas de zinguerie, ni de charpente, ni de ramonage."))) == []


def test_products_and_jobs_follow_the_nearest_kind_of_firm_within_a_subclass():
    dogs = read(
        html("Chez Lou", "Pension pour chiens et chats : boxes chauffés, parcs de détente, promenades, chatterie.")
    )
    tattoos = read(
        html("Chez Lou", "Salon de tatouage et piercing : flashs, aiguilles stériles, encres, cicatrisation.")
    )
    assert codes(dogs)[0] == codes(tattoos)[0] == "96.09Z"
    for scheme in ("cpf", "rome"):
        assert codes(dogs, scheme) and codes(tattoos, scheme)
        assert set(codes(dogs, scheme)).isdisjoint(codes(tattoos, scheme))


def test_a_users_link_and_a_users_job_title_hold_without_any_sample(tmp_path):
    reader = reader_with(tmp_path, 'naf:43.91A ens:mainJob rome:A1201 . rome:A1209 skos:altLabel "grimpereau"@fr .')
    assert "A1201" in codes(read(carpenter(), reader), "rome")
    assert codes(read(html("Accueil", "Je suis grimpereau."), reader), "rome") == ["A1209"]
