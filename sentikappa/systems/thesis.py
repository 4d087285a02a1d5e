"""How the "Simple Method" of Blanco Morago (2021) reads a text, flaws included."""

# NLTK's English list, `rt`, and the five accounts that the thesis's tweets were collected by.
_IGNORED = """
    @americanair @hillaryclinton @jetblue @joebiden @realdonaldtrump a about above after again
    against ain all am an and any are aren aren't as at be because been before being below
    between both but by can couldn couldn't d did didn didn't do does doesn doesn't doing don
    don't down during each few for from further had hadn hadn't has hasn hasn't have haven
    haven't having he her here hers herself him himself his how i if in into is isn isn't it
    it's its itself just ll m ma me mightn mightn't more most mustn mustn't my myself needn
    needn't no nor not now o of off on once only or other our ours ourselves out over own re rt
    s same shan shan't she she's should should've shouldn shouldn't so some such t than that
    that'll the their theirs them themselves then there these they this those through to too
    under until up ve very was wasn wasn't we were weren weren't what when where which while who
    whom why will with won won't wouldn wouldn't y you you'd you'll you're you've your yours
    yourself yourselves
"""
STOP_WORDS = frozenset(_IGNORED.split())


def tokens(text: str) -> list[str]:
    """Case is kept, and two spaces in a row give an empty token."""
    return [token for token in text.split(" ") if token not in STOP_WORDS]


def has_tokens(text: str) -> bool:
    """The thesis drops the rows that have none before it splits."""
    return bool(tokens(text))
