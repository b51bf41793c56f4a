"""An invented roofer's site, and the pages that may answer in its place."""

DOMAIN = "toitures-laborde.example"
NAME, PHONE, ADDRESS = "Toitures Laborde", "05 56 76 41 28", "1 rue des Pins, 33210 Pujols-sur-Ciron"
OTHER_SIREN = "000 954 321"


def html(title, body, head=""):
    return f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title>{head}</head><body>{body}</body></html>'


def framed(title, content):
    menu = '<a href="/">Accueil</a> <a href="/services">Services</a> <a href="/contact">Contact</a>'
    footer = f'<p>© {NAME}, couvreur en Gironde</p><a href="/mentions-legales">Mentions légales</a>'
    return html(f"{title} - {NAME}", f"<nav>{menu}</nav><main>{content}</main><footer>{footer}</footer>")


def roofer(siren="", phone=PHONE):
    home = (
        f"<h1>{NAME}</h1><p>Couvreur à Pujols-sur-Ciron depuis 1987, nous refaisons les toitures en tuiles et en "
        "ardoises de tout le Sauternais.</p><p>Nos compagnons posent aussi la zinguerie, les gouttières et les "
        "fenêtres de toit, et traitent les charpentes anciennes. Le devis est gratuit et chaque chantier est garanti.</p>"
    )
    services = (
        "<h1>Nos services</h1><ul><li>Rénovation de couverture en tuiles canal</li><li>Démoussage et traitement "
        "hydrofuge des toitures</li><li>Pose de gouttières en zinc</li><li>Recherche de fuites et bâchage</li></ul>"
    )
    contact = (
        f"<h1>Contact</h1><p>Pour un devis ou une urgence, appelez-nous du lundi au vendredi.</p><p>{NAME}<br>"
        f"{ADDRESS}<br>Tél. {phone}<br>contact@{DOMAIN}</p>"
    )
    legal = (
        f"<h1>Mentions légales</h1><p>Éditeur : {NAME}, SARL au capital de 8 000 €{siren and f', SIREN {siren}'}.</p>"
        "<p>Les textes et les photographies ne peuvent être reproduits sans notre accord écrit.</p>"
    )
    return {
        "/": framed("Couvreur", home),
        "/services": framed("Services", services),
        "/contact": framed("Contact", contact),
        "/mentions-legales": framed("Mentions légales", legal),
    }


PURPOSES = "".join(
    f"<li>{purpose}</li>"
    for purpose in (
        "Stocker et/ou accéder à des informations sur un appareil",
        "Utiliser des données limitées pour sélectionner la publicité",
        "Créer des profils pour la publicité personnalisée",
        "Utiliser des profils pour sélectionner des contenus personnalisés",
        "Mesurer la performance des publicités et celle des contenus",
        "Comprendre les publics par le biais de statistiques ou de combinaisons de données",
        "Développer et améliorer les services, assurer la sécurité, prévenir et détecter la fraude",
    )
)
HOST_FOOTER = (
    f"<footer>Nuagix SAS, 2 rue Kepler, 59100 Roubaix. SIREN {OTHER_SIREN}. Assistance : 09 72 41 88 35</footer>"
)
# Behind each, the firm's site is still there.
BAD_DAYS = {
    "empty": "",
    "blank": html("", ""),
    "ok": "OK",
    "script": html("", '<div id="app"></div><script src="/c.js"></script>'),
    "challenge": html(
        "Just a moment...",
        f"<h1>{DOMAIN}</h1><p>Verifying you are human. This may take a few seconds.</p><p>{DOMAIN} needs to review "
        'the security of your connection before proceeding.</p><a href="https://shield.example/">Ray ID: 8a1f03</a>',
    ),
    "french challenge": html("Un instant", "<p>Nous vérifions que vous n'êtes pas un robot.</p><form><input></form>"),
    "puzzle": html("Petit jeu", "<p>Faites glisser la pièce jusqu'à l'encoche pour continuer votre visite.</p>"),
    "firewall": html("Request Rejected", "The requested URL was rejected. Your support ID is: 4402198837120045"),
    "queue": html("File d'attente", "<h1>Vous êtes dans la file</h1><p>Il y a 214 personnes devant vous.</p>"),
    "cookie wall": html(
        NAME,
        f"<h1>{NAME} respecte votre vie privée</h1><p>Avec votre accord, nous et nos 812 partenaires utilisons des "
        "cookies ou technologies similaires pour stocker, consulter et traiter des données personnelles telles que "
        "votre visite sur ce site, les adresses IP et les identifiants de cookie. Certains partenaires ne demandent pas "
        f"votre consentement et se fient à leur intérêt légitime.</p><ul>{PURPOSES}</ul><button>Tout accepter</button>",
    ),
    "cookie banner alone": html(NAME, '<div class="cookie-banner"><p>Faites votre choix pour continuer.</p></div>'),
    "age gate": html(NAME, "<p>Avez-vous plus de 18 ans ?</p><button>Oui</button><button>Non</button>"),
    "maintenance": html("Maintenance", "Indisponibilité temporaire pour cause de maintenance. Veuillez revenir dans un instant."),
    "branded maintenance": html(NAME, f"<h1>{NAME}</h1><p>Notre site est en maintenance. Appelez le {PHONE}.</p>"),
    "coy maintenance": html(NAME, f"<h1>{NAME}</h1><p>Chut… quelque chose se prépare. Rendez-vous lundi !</p>"),
    "maintenance with every detail": html(
        NAME, f"<h1>Site en cours de refonte</h1><p>Nous revenons vite.</p><p>{NAME}, {ADDRESS}. Tél. {PHONE}</p>"
    ),
    "maintenance in the frame": framed("Couvreur", "<h1>Mise à jour</h1><p>Ce site est momentanément indisponible.</p>"),
    "coy maintenance in the frame": framed("Couvreur", "<h2>Oups</h2><p>Nos lutins sont dessus.</p>"),
    "empty frame": framed("Couvreur", ""),
    "login": html("Connexion", '<form><label>Identifiant</label><input><label>Mot de passe</label><input></form>'),
    "php": "<br /><b>Fatal error</b>: Uncaught Error: Call to undefined function wp() in /home/laborde/www/index.php:14",
    "php after the menu": framed("Couvreur", "|").partition("|")[0] + "<b>Parse error</b>: syntax error on line 88",
    "php source": "&lt;?php define( 'WP_USE_THEMES', true ); require __DIR__ . '/wp-blog-header.php';",
    "database": html("Erreur", "<h1>Erreur lors de la connexion à la base de données</h1>"),
    "long trace": html("Whoops", "".join(f"<p>#{n} /srv/app/vendor/kernel/Pipe{n}.php({n}): handle(Object(Request), Closure)</p>" for n in range(60))),
    "german": html("Wartung", "<p>Wir führen gerade Arbeiten durch. Bitte versuchen Sie es später noch einmal.</p>"),
    "install": html("WordPress › Installation", "<h1>Bienvenue</h1><p>Choisissez une langue, puis un titre.</p>"),
    "suspended": html("Account Suspended", "<h1>This Account has been suspended.</h1><p>Contact your hosting provider.</p>"),
    "suspended by a named host": html(
        "Nuagix", f"<h1>Le site {DOMAIN} est suspendu</h1><p>Vous en êtes le propriétaire ? Écrivez-nous.</p>{HOST_FOOTER}"
    ),
    "nginx": html("Welcome to nginx!", "<h1>Welcome to nginx!</h1><p>If you see this page, the web server is working.</p>"),
    "listing": html("Index of /", '<h1>Index of /</h1><a href="cgi-bin/">cgi-bin/</a> <a href="old/">old/</a>'),
    "host": html(
        "Nuagix, hébergement web",
        "<h1>L'hébergement web à partir de 2 € par mois</h1><p>Réservez votre nom de domaine, choisissez un "
        "hébergement mutualisé, un VPS ou un serveur dédié. Nos centres de données sont en France, et notre équipe "
        f"vous répond jour et nuit.</p><p>Webmail, sauvegardes et certificats sont compris.</p>{HOST_FOOTER}",
    ),
}  # fmt: skip
HOSTS = ("suspended", "suspended by a named host", "nginx", "listing", "host")

PIZZAS = "<p>Pizzas au feu de bois, pâtes fraîches et tiramisu maison, sur place ou à emporter dans notre pizzeria.</p>"
# None of them is the roofer's.
TAKEOVERS = {
    "pizzeria": html(
        "Pizzeria Da Nino",
        f"<h1>Pizzeria Da Nino</h1>{PIZZAS}<footer>8 rue Haute, 64000 Pau. Tél. 05 59 27 63 14. SIREN {OTHER_SIREN}</footer>",
    ),
    "pizzeria of the same town": html(
        "Da Nino", f"<h1>Da Nino</h1>{PIZZAS}<footer>40 avenue du Stade, 33210 Pujols-sur-Ciron. Tél. 05 56 27 63 14</footer>"
    ),
    "pizzeria of the same name": html(
        "Chez Laborde", f"<h1>Chez Laborde</h1>{PIZZAS}<footer>8 rue Haute, 64000 Pau. SIREN {OTHER_SIREN}</footer>"
    ),
    "another roofer": html(
        "Couverture Vidal",
        "<h1>Couverture Vidal</h1><p>Couvreur zingueur : rénovation de toiture, pose de gouttières.</p>"
        f"<footer>3 rue du Port, 29200 Brest. Tél. 02 98 44 71 36. SIREN {OTHER_SIREN}</footer>",
    ),
    "casino": html(
        "Meilleur casino en ligne",
        "<h1>Top 10 des casinos en ligne</h1><p>Bonus de 500 € et 100 tours gratuits sur les machines à sous. "
        "Roulette, blackjack et poker en argent réel.</p><p>Service client : 01 86 47 25 93</p>",
    ),
    "casino under the old name": html(
        f"{NAME} - Casino en ligne", f"<h1>{NAME}</h1><p>Jouez aux machines à sous, bonus sans dépôt, jackpot.</p>"
    ),
    "slots": html("SLOT88", "<h1>Situs slot gacor hari ini</h1><p>Daftar judi online, RTP tinggi, mudah maxwin.</p>"),
    "pills": html("Pharma Express", "<p>Viagra et Cialis sans ordonnance, sildénafil générique livré en 48 h.</p>"),
    "broker": html(
        f"{DOMAIN} is for sale",
        f"<h1>{DOMAIN}</h1><p>Get this domain for $2,495. Talk to an expert: +1 303 893 0552, sales@names.example</p>",
    ),
    "french broker": html(
        DOMAIN,
        f"<h1>Le nom de domaine {DOMAIN} est à vendre</h1><p>Faites une offre au 01 84 60 27 19.</p>"
        f"<footer>Domainia SAS, 9 rue Oberkampf, 75011 Paris, SIREN {OTHER_SIREN}</footer>",
    ),
    "parking": html(DOMAIN, f"<h1>{DOMAIN}</h1><h2>Recherches associées</h2><p>Couvreur</p><p>Devis toiture</p>"),
    "expired": html("Domaine expiré", f"<p>Le domaine {DOMAIN} a expiré. Son titulaire peut encore le renouveler.</p>"),
    "registered": html(DOMAIN, "<p>Ce nom de domaine a été enregistré par un client de Nuagix.</p>"),
}  # fmt: skip

_DETAILS = f"<footer>{ADDRESS}. Tél. 05 56 62 90 17</footer>"
# Each is the roofer's new site, with a new phone.
REDESIGNS = {
    "one page": {"/": html(NAME, f"<h1>{NAME}</h1><p>Un toit sain pour trente ans : couverture et zinguerie.</p>{_DETAILS}")},
    "a new trade": {"/": html(NAME, f"<h1>{NAME}</h1><p>Nous installons désormais des panneaux photovoltaïques chez les particuliers, de l'étude au raccordement.</p>{_DETAILS}")},
    "a new name": {"/": html("Toitéo", f"<h1>Toitéo</h1><p>Tuiles, ardoises et gouttières : confiez-nous vos toitures.</p>{_DETAILS}")},
    "pictures and a contact page": {
        "/": html(NAME, '<img src="a.jpg"><a href="/nous-joindre">Nous joindre</a>'),
        "/nous-joindre": html(NAME, f"<h1>Parlons de votre toiture</h1><p>Couverture, charpente et zinguerie.</p>{_DETAILS}"),
    },
    "under a cookie banner": {
        "/": html(NAME, f'<h1>{NAME}</h1><p>Couvreur et charpentier, toutes toitures.</p>{_DETAILS}<div id="cookies">Ce site utilise des cookies. Tout accepter</div>')
    },
    "that announces itself": {
        "/": html(NAME, f"<h1>{NAME}</h1><p>Notre site fait peau neuve ! Couvreurs de père en fils, nous rénovons vos toitures, vos charpentes et votre zinguerie.</p>{_DETAILS}")
    },
}  # fmt: skip
