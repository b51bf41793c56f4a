"""The vocabulary of each kind of site, flattened, by weight. A company's is that of trading.

"_" joins the words of a phrase. A term also stands for its plural unless it ends in "!": a club says "association",
while its suppliers say "associations".
"""

from extractors.model import SiteKind

_COMPANY = {
    6.0: """nos_clients mes_clients vos_adherents vos_benevoles vos_licencies vos_administres vos_habitants
        vos_membres vos_donateurs vos_lecteurs votre_association votre_tresorier pour_les_mairies
        pour_les_associations pour_les_clubs""",
    4.0: """devis sarl sas! sasu eurl earl gaec selarl scea scop honoraires freelance notre_entreprise notre_societe
        notre_agence notre_cabinet entreprise_familiale nos_prestations mes_prestations mes_services mes_tarifs
        decennale sans_engagement doctolib planity gestion_agreee association_agreee salle_de_sport""",
    2.0: """client clientele prestation realisations savoir_faire cabinet livraison depannage showroom magasin gamme
        sur_mesure nos_services nos_produits nos_offres nos_solutions nos_tarifs nos_metiers nos_references expertise
        commande commander commandez panier cgv ht ttc forfait facture estimation demo demonstration fabricant
        grossiste negoce gerant gerante artisan! artisanal artisanale particuliers pme collaborateurs qualiopi rge iso
        cpf consultation patient votre_projet vos_projets vos_besoins vos_evenements votre_mariage votre_entreprise
        votre_marque fait_confiance font_confiance nous_intervenons j_interviens je_me_deplace vous_accompagne
        prendre_rendez prenez_rendez rdv emporter privatisation cadeau seance_d_essai coaching cuvee la_nuit nuitee
        chambres_d_hotes start_up startup pricing customer our_services our_clients our_products trial quote hire
        consulting solutions""",
    1.0: """tarif prix produit vente vendre achat acheter boutique offre offert offerte promotion remise catalogue
        stock expedition paiement reservation reserver reservez location louer abonnements formule entreprise!
        societe! agence professionnel professionnelle specialiste specialise specialisee expert qualite garantie
        satisfaction delai rapide intervention installation entretien reparation renovation fabrication conception
        chantier pose maintenance diagnostic audit strategie accompagnement personnalise personnalisee d_experience
        diplome diplomee certifie certifiee certification agree independante fondateur fondatrice dirigeants industrie
        industriel technologie marque references carrieres recrutons siret seance soin massage therapie chambre sejour
        la_carte! cuisine chef plat terrasse degustation vin terroir vignoble elevage ferme pension fait_maison
        faits_main createur creatrice creations restaurant bistrot brasserie bar pizzeria traiteur boulangerie
        patisserie boucherie epicerie caviste hotel! gite camping garage taxi ambulance salon institut studio
        pharmacie librairie opticien fleuriste coiffure avocat notaire architecte comptable consultant consultante
        coach photographe graphiste plombier electricien couvreur menuisier menuiserie maconnerie paysagiste ebeniste
        immobilier osteopathe psychologue therapeute sophrologue naturopathe dentiste docteur veterinaire clinique
        transports ingenierie obseques funebres marbrerie demenagement nettoyage pressing imprimerie carrosserie
        mecanique automobile toiture couverture charpente plomberie chauffage electricite serrurier carreleur
        terrassement elagage isolation batiment btp geometre huissier courtier syndic assurances kinesitherapeute
        infirmiere podologue dieteticienne hypnose esthetique coiffeur barbier tatoueur toilettage bijoux bijouterie
        creperie auberge fromagerie charcuterie viticole vigneron pepiniere haras ecuries vtc conciergerie fitness
        auto_ecole company business product shop agency booking""",
}
_COUNCIL = {
    3.0: """conseil_municipal conseils_municipaux municipalite deliberation mot_du_maire le_maire bulletin_municipal
        vie_municipale equipe_municipale services_municipaux ma_mairie votre_mairie les_elus vos_elus etat_civil ccas
        conseil_communautaire communautaires intercommunalite notre_commune listes_electorales panneaupocket illiwap
        intramuros arretes portail_famille vie_associative administres""",
    1.5: """mairie! maire! adjoint adjointe elus municipal municipale municipaux communal communale communaux
        la_commune! urbanisme plu! plui habitants demarches periscolaire cantine garderie dechetterie decheterie
        encombrants ordures recensement recenser cimetiere passeport carte_d_identite marches_publics enquete_publique
        reunion_publique vie_locale vie_pratique jumelage hotel_de_ville intercommunal intercommunale elections
        proces_verbaux prefectoral aines communaute_de_communes salle_des_fetes salle_polyvalente""",
    0.7: """village! bourg communes territoire dechets collecte voirie assainissement mediatheque bibliotheque enfance
        jeunesse ecole scolaire associations commerces patrimoine tourisme secretariat permanence bulletin budget
        compte_rendu comptes_rendus voeux citoyennete arrete!""",
}
_ASSOCIATION = {
    6.0: "but_non_lucratif rna notre_association est_une_association sommes_une_association",
    3.0: """1901 l_association! asso! adherer adherez adhesion benevole benevolat cotisation helloasso faire_un_don
        faites_un_don dons donateur nous_soutenir soutenez nous_aider devenir_membre licencies amicale associatif
        assemblee_generale tresorier tresoriere notre_club vie_du_club interclubs nos_actions prix_libre
        participation_libre choriste messe paroisse paroissial paroissiale catechisme petition buvette
        familles_d_accueil d_utilite_publique nos_membres donate volunteer nonprofit""",
    1.5: """association! adherent association_de statuts conseil_d_administration le_bureau! president presidente ag!
        club! membres collectif! comite! federation affilie affiliee ligue championnat tournoi competition
        competiteurs entrainement entraineur educateurs dirigeants_du creneaux gymnase dojo licence! seniors veterans
        u7 u9 u11 u13 u15 u17 u18 poussins benjamins minimes cadets joueur joueuses arbitre certificat_medical
        sponsors palmares repetition repetent chorale choeur orchestre fanfare troupe amateur solidarite solidaire
        humanitaire militant mobilisation mobilisent sensibiliser sensibilisation promouvoir entraide mecenat mecene
        subvention parrainage parrainer generosite adoption adopter refuge! soutenir agir pour_but pour_objet loto
        tombola kermesse telethon vide_grenier volontaires volontes participatif participative diocese priere
        pastorale culte presbytere sacrement lien_social education_populaire fablab fab_lab tiers_lieu ludotheque
        entree_libre rapport_d_activite gouvernance citoyen citoyenne deduction_fiscale recu_fiscal recus_fiscaux""",
    0.7: """saison inscription calendrier resultats classement equipes match matchs victoire podium stade sortie
        randonnee reunion permanence agenda manifestation actions partenaires rejoindre participer passionnes bureau!
        concert conference bulletin soutien sauvegarde defense lutte convivialite debutants jeunes animateurs bravo
        football foot basket handball rugby volley judo tennis badminton petanque athletisme echecs eglise""",
}
_DIRECTORY = {
    6.0: """inscrire_mon inscrivez_votre inscrire_votre_entreprise ajouter_mon ajoutez_votre ajouter_votre
        referencer_mon referencez_votre referencer_votre_entreprise ajouter_un_etablissement ajouter_une_entreprise
        revendiquer votre_fiche ma_fiche""",
    3.0: """annuaire comparateur mise_en_relation mettons_en_relation met_en_relation referencees recenses recensees
        recense repertories repertoriees repertorie par_departement par_region toutes_les_villes autour_de_moi
        afficher_le_numero deposer_une_annonce petites_annonces proposer_un proposer_une ajouter_un ajouter_une
        voir_le_profil signaler_une_erreur bonnes_adresses marketplace directory""",
    1.5: """par_ville par_categorie voir_la_fiche fiches comparez comparer trouvez_un trouvez_le! trouvez_votre
        trouver_un! etablissements commercants commerces artisans prestataires praticiens producteurs verifies
        inscrits pres_de_chez espace_pro etes_un etes_une plateforme portail departements regions villes filtrer
        filtrez suggerer suggerez les_meilleurs commerce_local plombiers electriciens couvreurs restaurants""",
    0.7: "categories recherche rechercher liste profils annonces gratuitement classes proximite selection guide",
}
_MEDIA = {
    3.0: """la_redaction redacteur redactrice journalisme faits_divers webzine media_independant notre_media a_la_une
        les_plus_lus articles_populaires dernier_numero episode auditeurs mon_blog ce_blog blogueur blogueuse billets
        chronique rubrique affiliation liens_affilies toute_l_actualite je_partage mes_recettes plus_anciens
        laisser_un_commentaire mercato vulgarisation""",
    1.5: """articles article_suivant lire_l_article min_de_lecture continuer_la_lecture publie poste_le commentaires
        archives tags rss posts podcast un_podcast emission replay antenne fm magazine journal! gazette hebdo media!
        journaliste edito editorial interview reportage enquetes decryptage critiques tribune dossiers portraits
        entretiens lecteurs abonner abonnes abonne recettes comparatifs tests bons_plans guides_d_achat notre_avis
        mon_avis raconte racontons page_suivante economie spotify deezer quiz la_lettre""",
    0.7: """blog actu actualites news newsletter abonnez lire_la_suite categories culture sport auteur ecouter astuces
        lecture analyses opinions videos voyages itineraire tutoriels invite direct""",
}
_OTHER = {
    6.0: """site_personnel site_perso page_personnelle page_perso personal_website etablissement_public nous_marions
        notre_mariage services_de_l_etat""",
    3.0: """etudiant_en etudiante_en recherche_d_un_stage cherche_un_stage une_alternance centres_d_interet mon_cv
        curriculum doctorant doctorante phd professor thesis maitre_de_conferences enseignants_chercheurs teaching
        genealogie ancetres rsvp votre_presence liste_de_mariage vie_scolaire pronote ent! cdi_du ogec parcoursup
        equipe_enseignante projet_educatif republique_francaise pip npm licence_mit mit_license gpl contributing
        logiciel_libre changelog wiki derniers_messages colistiers votez elections_municipales dossard
        appel_a_communications call_for comite_d_organisation line_up""",
    1.5: """github gitlab open_source documentation contribuer contributions contributors code_source install download
        release cv! etudiant! etudiante! student internship hobbies loisirs_et bts master research publications talks
        university universite these chercheurs laboratoire_de_recherche cnrs college! lycee! eleves enseignants
        academie maternelle ministere prefecture festival! edition! programmation billetterie organisateurs orateurs
        intervenants speakers exposants colloque congres hackathon ravitaillement ma_passion ma_collection mes_photos
        retraite! visiteur! forum! candidat! candidate cagnotte temoins vin_d_honneur""",
    0.7: """competences experiences projets scolaire classes rentree brevet programme reglement version bibliotheque
        libre api! bugs mon_site livre_d_or liens mise_a_jour ceremonie jeu jouer score discord outil""",
}
VOCABULARY: dict[SiteKind, dict[float, str]] = {
    "company": _COMPANY,
    "council": _COUNCIL,
    "association": _ASSOCIATION,
    "directory": _DIRECTORY,
    "media": _MEDIA,
    "other": _OTHER,
}
