"""More pages that answer in a site's place, in less usual words."""

from tests.support.stand_ins import ADDRESS, DOMAIN, NAME, OTHER_SIREN, PHONE, framed, html

BAD_DAYS = {
    "proof of work": html("Oh noes!", "<h1>Making sure you're legit</h1><p>Calculating… difficulty 4, speed 0 kH/s</p><p>Protected by Anubis. Made with love in Canada.</p>"),
    "press and hold": html("Hold on", "<p>Press &amp; Hold to confirm.</p><p>Reference ID 7c1e-44aa</p>"),
    "interruption": html("Pardon Our Interruption", "<p>As you were browsing something made us think you might be automated. There are a few reasons this might happen:</p><ul><li>You're a power user moving with super-human speed.</li><li>You've disabled storage.</li><li>A third-party plugin, such as Ghostery, is preventing scripts from running.</li></ul>"),
    "geoblock": html("Désolé", "<p>Ce contenu n'est pas proposé dans votre région.</p>"),
    "sum": html(NAME, "<form><p>Combien font sept et cinq ?</p><input><button>Valider</button></form>"),
    "pay or consent": html(NAME, f"<h1>Bienvenue chez {NAME}</h1><p>Pour poursuivre, deux possibilités s'offrent à vous : autoriser le suivi de votre navigation, ou souscrire une formule à 2 € par mois. Vous pourrez changer d'avis à tout moment.</p><button>J'autorise</button>"),
    "holidays": html(NAME, f"<h1>{NAME}</h1><p>On range les outils jusqu'au 3 janvier. Bonnes fêtes !</p>"),
    "countdown": html(f"{NAME} - Bientôt", f"<h1>Ça arrive</h1><p>12 jours 04 heures</p><p>Laissez votre courriel pour être prévenu.</p><p>{PHONE}</p>"),
    "migration with the footer": html(NAME, f"<p>Nous déménageons nos fichiers vers une machine plus rapide. Tout rentrera dans l'ordre cette nuit.</p><footer>{NAME}, {ADDRESS}</footer>"),
    "agency's pause": html("Pixelia", "<h1>Ce projet est en sommeil</h1><p>Une facture reste à régler. Pixelia, 9 rue Kléber, 75016 Paris, 01 45 27 63 18</p>"),
    "builder": html("Connectez votre domaine", "<p>On dirait que ce domaine n'est pas encore relié. Est-ce le vôtre ? Suivez ces étapes.</p>"),
    "shop closed": html("Boutique", "<p>Sorry, this store is currently asleep.</p><p>Start a free trial</p>"),
    "dyno": html("Application error", '<iframe src="about:blank"></iframe>'),
    "asp": html("Runtime", "<h1>Server Error in '/' Application.</h1><p>Object reference not set to an instance of an object.</p>"),
    "java": html("", "<h1>Whitelabel</h1><p>This application has no explicit mapping, so you are seeing this as a fallback.</p>"),
    "joomla": "Error displaying the error page: Application Instantiation Error: Could not connect",
    "disk": "No space left on device (28)",
    "json": '{"status":"degraded","retry":30}',
    "spanish": html("Mantenimiento", "<p>Estamos mejorando nuestra web. Volvemos enseguida, gracias por su paciencia.</p>"),
    "caddy": html("Caddy works!", "<h1>Congratulations!</h1><p>Your web server is working. Now make it work for you. Point your A records at this machine and upload your files.</p>"),
    "fresh blog": html("Mon blog", '<h1>Bonjour tout le monde !</h1><p>Ceci est votre premier article. Modifiez-le ou supprimez-le, puis commencez à écrire !</p>'),
    "quota": html("Nuagix", f"<p>Ce client a consommé tout son trafic du mois.</p><footer>Nuagix SAS, SIREN {OTHER_SIREN}, 09 72 41 88 35</footer>"),
    "defaced": html("0wn3d", "<h1>gr33tz to the crew</h1><p>your security is a joke</p>"),
    "shortcodes": framed("Couvreur", "<p>[et_pb_section][et_pb_row]</p>"),
    "loading in the frame": framed("Couvreur", "<p>Chargement…</p>"),
    "critical in the frame": framed("Couvreur", "<p>Il y a eu un souci critique. En apprendre plus sur le débogage.</p>"),
}  # fmt: skip

_POSTS = "".join(
    f"<h2>{title}</h2><p>Dans ce guide complet, nous passons en revue tout ce qu'il faut savoir pour {title.lower()} sans se tromper, avec nos astuces et notre comparatif de l'année.</p>"
    for title in ("Perdre du poids", "Choisir un matelas", "Placer son épargne", "Dresser un chiot", "Voyager à Bali", "Ranger un dressing")
)  # fmt: skip
TAKEOVERS = {
    "hairdresser": html("L'Atelier de Zoé", "<h1>L'Atelier de Zoé</h1><p>Salon de coiffure : coupes, couleurs et balayages.</p><p>12 rue Carnot, 21000 Dijon - 03 80 45 27 61</p>"),
    "taxi": html("Allo Taxi Marc", "<h1>Allo Taxi Marc</h1><p>Taxi conventionné, gares et aéroports, 7 jours sur 7.</p><p>06 71 45 28 93</p>"),
    "lawyer": html("Cabinet Morel", f"<h1>Cabinet Morel</h1><p>Avocats en droit du travail.</p><p>SIREN {OTHER_SIREN}</p>"),
    "plumber of the town": html("Aqua Ciron", f"<h1>Aqua Ciron</h1><p>Plombier chauffagiste, dépannage de chaudières.</p><p>7 route de Budos, 33210 Pujols-sur-Ciron. 05 56 27 48 19. SIREN {OTHER_SIREN}</p>"),
    "american shop": html("Sunny Sneakers Outlet", "<h1>Cheap sneakers, 70% off</h1><p>Free shipping on running shoes and boots.</p><p>Call +1 212 736 5000, help@sunny.example</p>"),
    "content farm": html("Le Mag Malin", f"<h1>Le Mag Malin</h1>{_POSTS}"),
    "sportsbook": html("WinZone", "<h1>Pariez sur la Ligue 1</h1><p>Cotes boostées, freebets et cash out : 100 € offerts à l'inscription. Jouer comporte des risques : 09 74 75 13 13.</p>"),
    "german casino": html("Spielhalle", "<h1>Die besten Online Casinos</h1><p>Freispiele, Bonus ohne Einzahlung, Roulette und Slots.</p>"),
    "thai slots": html("สล็อตเว็บตรง", "<h1>สล็อตเว็บตรง แตกง่าย</h1><p>ฝากถอนไม่มีขั้นต่ำ บาคาร่า คาสิโนออนไลน์ LINE @pg888</p>"),
    "dating": html("Rencontres chaudes", "<p>Des célibataires près de chez vous, webcams sexe et annonces coquines, escorts vérifiées.</p>"),
    "make an offer": html(DOMAIN, f"<h1>{DOMAIN}</h1><p>Ce nom vous intéresse ? Faites-nous une proposition : 01 84 60 27 19, offres@noms.example</p>"),
    "lease to own": html(DOMAIN, f"<h1>{DOMAIN}</h1><p>Buy now for €1,900 or lease to own. Fast and safe transfer, buyer protection program.</p>"),
    "inquire": html(DOMAIN, f"<p>The owner of {DOMAIN} is offering it for sale for an asking price of 900 EUR!</p>"),
    "auction": html("Enchères", f"<p>{DOMAIN} est proposé aux enchères jusqu'à dimanche. Mise à prix : 60 €.</p>"),
    "registrar": html("Félicitations", f"<p>Félicitations ! Votre domaine {DOMAIN} a bien été créé chez Nuagix. Accédez à votre espace client.</p><p>Support : 09 72 41 88 35</p>"),
    "agency": html("Pixelia", f"<h1>Pixelia, agence web</h1><p>Création de sites internet et référencement.</p><p>9 rue Kléber, 75016 Paris, 01 45 27 63 18, SIREN {OTHER_SIREN}</p>"),
}  # fmt: skip
