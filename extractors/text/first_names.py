"""Common French first names, flattened. Those that are mostly everyday words (Rose, Marine) are left out."""

FIRST_NAMES = frozenset(
    """adele adeline adolphe adrien agathe agnes ahmed aime alain albert alexandra alexandre alexia alexis alfred
    alice aline alphonse amandine ambroise amelie anais anatole andre angelique anne annick annie anthony antoine
    aristide armand arnaud arthur audrey auguste aurelie aurelien axel baptiste bastien beatrice benjamin benoit
    bernadette bernard bertrand brigitte bruno camille carine carole caroline catherine cecile cedric celine
    chantal charles charlotte chloe christelle christian christiane christine christophe cindy claire clara claude
    clemence clement colette coralie corinne cyril damien daniel danielle david delphine denis didier dominique
    dylan edgar edmond edouard elisa elisabeth elise elodie emile emilie emma emmanuel emmanuelle eric ernest
    erwan estelle etienne eugene evelyne fabien fabienne fabrice fanny fatima felix ferdinand fernand florence
    florent florian francis franck francois francoise frederic frederique gabriel gael gaelle gaetan gaston
    genevieve georges geraldine gerard ghislaine gilbert gilles gregory guillaume gustave guy gwenael hassan
    helene henri herve hubert hugo ines ingrid isabelle jacqueline jacques jean jeanne jennifer jeremy jerome
    jessica joel joelle johan jonathan jose joseph josiane jules julie julien juliette justine karim karine kevin
    laetitia laura laure laurence laurent lea leila leo leon lionel loic louis louise luc lucas lucie lucien
    ludovic lydie magali manon manuel marc marcel margaux marianne marie marion martine maryse mathias mathieu
    mathilde matthieu maud maurice maxime mehdi melanie melissa michel michele mickael mireille mohamed monique
    morgane muriel myriam nadege nadia nadine nathalie nicolas nicole noemie nora odile olivier pascal pascale
    patrice patricia patrick paul pauline philippe pierre quentin rachid raoul raymond regis remi remy renaud rene
    richard robert roger roland romain sabine sabrina samia samir samuel sandra sandrine sarah sebastien serge
    severine simon simone sofia solene sonia sophie stephane stephanie stephen suzanne sylvain sylvie theo therese
    thibault thibaut thierry thomas tristan valentin valerie vanessa veronique victor vincent virginie william
    xavier yann yannick yasmine yoann youssef yves yvette yvon zoe""".split()
)
