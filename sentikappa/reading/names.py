"""What headers and cells usually look like in sentiment files."""

import re
import unicodedata
from collections.abc import Collection

from sentikappa.core.labels import is_number, label_key, word_rank


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


TEXT = _words(
    "text texts texto textos texte review reviews tweet tweets tuit sentence sentences content "
    "contenido comment comments comentario comentarios body message mensaje phrase frase feedback "
    "opinion resena post document utterance headline"
)
LABEL = _words(
    "label labels sentiment sentiments polarity class rating stars star overall real stance "
    "emotion etiqueta sentimiento polaridad clase estrellas valoracion"
)
MAYBE_LABEL = _words("score target category y gold truth grade liked puntuacion nota categoria")
"""Names that hold a label only if the values look like labels."""
PREDICTION = _words("prediction predictions predicted pred preds answer output prediccion")
MEASURE = _words(
    "confidence conf probability prob proba count counts number num length len reason date time "
    "retweets likes votes helpful index fold"
)
"""Words that mark a column as being about a label or a text, and not the thing itself."""
AVERAGES = _words("average avg mean promedio media")
SUMMARIES = AVERAGES | _words(
    "total totals subtotal sum suma count median mediana min max minimum maximum stdev std"
)
BESIDE_A_SUMMARY = _words("grand general overall dev rating score stars")
NO_VALUE = frozenset(
    {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "#div/0!", "#value!", "#ref!"}
)
"""How tools write a missing label. Texts are never read this way."""

LONGEST_NAME = 60
_KNOWN = TEXT | LABEL | MAYBE_LABEL | PREDICTION | {"id"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# A float keeps 15 digits, so a longer id may have turned into another. `1.000` may be a thousand.
_WHOLE_FLOAT = re.compile(r"(-?\d{1,15})[.,]00?")


def name_words(header: str) -> list[str]:
    """`reviewText`, `review_text` and ` Review text ` are all `review`, `text`."""
    plain = unicodedata.normalize("NFKD", header[:LONGEST_NAME]).encode("ascii", "ignore").decode()
    return [word.lower() for word in _WORD.findall(plain)]


def is_known_name(cell: str) -> bool:
    words = name_words(cell)
    return 0 < len(words) <= 3 and words[-1] in _KNOWN


def is_plain_name(cell: str) -> bool:
    """Stricter, for a lone column, where `bad review` is a text and `review_text` a header."""
    words = name_words(cell)
    return (
        re.fullmatch(r"[\w .-]*\w", cell.strip()) is not None
        and is_known_name(cell)
        and ("_" in cell or _KNOWN.issuperset(words))
    )


def is_id_name(header: str) -> bool:
    words = name_words(header)
    rest = set(words) - TEXT - {"row", "item", "doc", "status", "str"}
    return rest in ({"id"}, {"uuid"}) or words in (["tweetid"], ["textid"])


def plain_id(id: str) -> str:
    """`1` for `1.0`, as spreadsheets and pandas write a whole number."""
    whole = _WHOLE_FLOAT.fullmatch(id)
    return whole[1] if whole else id


def looks_like_label(cell: str, expected: Collection[str] = ()) -> bool:
    if len(cell) > LONGEST_NAME:
        return False
    key = label_key(cell)
    if key in expected:
        return True
    if is_number(key):
        return abs(float(key)) <= 10 and (2 * float(key)).is_integer()
    return word_rank(key) is not None
