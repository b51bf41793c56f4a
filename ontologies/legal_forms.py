"""Words of a firm's name that give its legal form or its owner's title, and do not tell it from other firms."""

_COMPANIES = "sa sarl sarlu sas sasu eurl ei eirl snc scs sca scop scic sem saem gie"
_CIVIL = "sc sci sccv scp scm sel selarl selarlu selas selasu selafa selca spfpl"
_FARMS = "gaec earl scea gfa"
_PLAIN = "ste societe ets etablissement etablissements entreprise monsieur madame mr mme"

LEGAL_FORMS = frozenset(f"{_COMPANIES} {_CIVIL} {_FARMS} {_PLAIN}".split())
