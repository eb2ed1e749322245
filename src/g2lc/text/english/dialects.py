"""British and American spellings, and regional or informal usage, none of which is an error."""

import re
from functools import lru_cache

from g2lc.text.english.spelling import is_misspelt


def _any(words: str) -> str:
    return "|".join(words.split())


_OUR = _any("""arb ard arm behavi cand clam col demean endeav fav ferv flav harb hon hum lab neighb od parl ranc rig
    rum sav savi splend succ tum val vap vig""")
_RE = _any("calib cent fib goit lit louv lust meag met mit och sab scept somb spect theat")
_DOUBLED_L = _any("""barrel bevel cancel channel chisel counsel cruel dial duel enamel equal fuel funnel grovel initial
    jewel label level libel marshal marvel model panel parcel pedal pencil quarrel ravel revel rival shovel shrivel
    signal snorkel spiral stencil swivel total towel travel tunnel wool yodel""")
# A rule for the letters alone would excuse "realy" and "untill", so each pattern names the words that it holds for.
_PATTERNS = (
    (rf"({_OUR})our(?!ous|ious|ary|ific|ate)", r"\1or"),
    (r"(?<=\w{3})([iy])s(?=(?:e[drs]?|ers|ing|ingly|ations?|ational|abl[ey]|ement)$)", r"\1z"),
    (rf"({_RE})re(?=s?$|piece|goer)", r"\1er"),
    (r"centr(?=ed$|ing$)", "center"),
    (r"(def|off|lic|pret)enc(?=es?$|eless)", r"\1ens"),
    (r"(anal|catal|dial|epil|monol|prol)ogu(?:e(?=s?$)|(?=ed$|ing$))", r"\1og"),
    (rf"({_DOUBLED_L})l(?=(?:ed|ing|ers?|ors?|ous|ously|est|en)$)", r"\1"),
    (r"^(appal|distil|enrol|enthral|fulfil|instil)(?=s?$|ments?$)", r"\1l"),
    (r"^(instal(?=ment)|(?:skil|wil)(?=ful))", r"\1l"),
    (r"ae(?=mi[ac]|mo|matol|sth|di[ac]|sar|col|ol|ces|cal|val|on)", "e"),
    (r"(?<=^f)oe(?=t)|^oe(?=s|d)|(?<=rrh)oe|(?<=hom)oe(?=op)|(?<=^c)oe(?=liac)", "e"),
    (r"(?<=gram)me(?=s?$)", ""),
    (r"(?<=m)oul(?=d|t)", "ol"),
    (r"^((?:un|mis|sun|re)?(?:burn|dream|lean|leap|learn|spoil))t$", r"\1ed"),
    (r"^((?:mis)?(?:dwel|smel|spel|spil))t$", r"\1led"),
    (r"(?<=dg)e(?=ment)|(?<=^ag)e(?=ing)|(?:(?<=lik)|(?<=siz)|(?<=liv))e(?=able)", ""),
    (r"(?<=ward)s$|(?<=^among)st$|(?<=^amid)st$", ""),
)
_WORDS = {
    "aeroplane": "airplane", "aluminium": "aluminum", "annexe": "annex", "artefact": "artifact", "axe": "ax",
    "chequer": "checker", "cheque": "check", "chilli": "chili", "cosy": "cozy", "cosi": "cozi", "doughnut": "donut",
    "draught": "draft", "enquir": "inquir", "focuss": "focus", "gaol": "jail", "gotten": "got", "grey": "gray",
    "jewellery": "jewelry", "kerb": "curb", "knelt": "kneeled", "liquorice": "licorice", "manoeuvre": "maneuver",
    "manoeuvr": "maneuver", "maths": "math", "moustache": "mustache", "mum": "mom", "mummy": "mommy",
    "omelette": "omelet", "orientat": "orient", "plough": "plow", "practis": "practic", "pyjama": "pajama",
    "sceptic": "skeptic", "speciality": "specialty", "storeys": "stories", "storey": "story", "sulph": "sulf",
    "tyre": "tire", "whilst": "while", "whisky": "whiskey", "yoghurt": "yogurt",
}  # fmt: skip
_WORD = re.compile(rf"\b(?:{'|'.join(sorted(_WORDS, key=len, reverse=True))})")
_NO_SUFFIX = _any("adverti advi compri compromi despi devi disgui exerci improvi promi revi supervi surpri televi")
_ALWAYS_WITH_S = re.compile(rf"(?:{_NO_SUFFIX})z")  # "surprize" is not American
_INFORMAL = _any("""ain['’]t aye bairns? cannae cuppa didnae dinnae dunno gimme gonna gotta innit kinda lemme nae nope
    nowt outwith owt sorta summat wanna wee y['’]all yeah yep youse""")
_USAGE = re.compile(
    rf"\b(?:{_INFORMAL}|(?:in|to|from) hospital|at university|at (?:the weekend|weekends)|different to"
    r"|(?:was|were) (?:sat|stood)|needn['’]t|shan['’]t|in future(?=[,.]))\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=1 << 14)
def american_spelling(word: str) -> str:
    """Return a lower-case word in its American spelling, or as it is if it has no other."""
    word = _WORD.sub(lambda match: _WORDS[match[0]], word)
    for pattern, replacement in _PATTERNS:
        word = re.sub(pattern, replacement, word)
    return word


def is_other_dialect(old: str, new: str) -> bool:
    """Return whether two spellings of a word are both right, one in British English and one in American."""
    american = american_spelling(old)
    if old == new or american != american_spelling(new):
        return False
    if _ALWAYS_WITH_S.match(american):
        return False
    return american != old or not is_misspelt(old)


def regional_usage(text: str) -> list[tuple[int, int]]:
    """Return the spans of the regional and informal phrases of a text, such as "in hospital" and "gonna"."""
    return [match.span() for match in _USAGE.finditer(text)]
