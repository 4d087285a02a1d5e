"""What headers and cells usually look like in sentiment files."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from sentikappa.core.labels import is_number, label_key, label_number, word_rank
from sentikappa.reading.tables.table import cell_text, parse_cell


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


TEXT = _words(
    "text texts texto textos texte review reviews tweet tweets tuit sentence sentences content "
    "contenido comment comments comentario comentarios body message mensaje phrase frase feedback "
    "opinion resena post document utterance headline"
)
LABEL = _words(
    "label labels sentiment sentiments polarity class rating stars star overall real stance "
    "emotion annotation etiqueta sentimiento polaridad clase estrellas valoracion"
)
MAYBE_LABEL = _words("score target category y gold truth grade liked puntuacion nota categoria")
"""Names that hold a label only if the values look like labels."""
RATING = _words(
    "rate rated ratings satisfaction satisfied csat nps recommend recommended positive tone "
    "valence mood satisfaccion calificacion nota bewertung sterne etoiles avaliacao voto"
)
"""Words of a survey's question, or of its measure, where the values look like labels."""
BROAD = MAYBE_LABEL | _words("class clase real")
"""These name labels alone or as in `review_score`, but not as in `risk_score` or `cabin_class`."""
PREDICTION = _words("prediction predictions predicted pred preds answer output prediccion")
MEASURE = _words(
    "confidence conf probability prob proba count counts number num length len reason date time "
    "retweet retweets rts likes favorites favourites replies followers views shares votes helpful "
    "index fold age year month week day hour quantity price amount"
)
"""Words that mark a column as being about a label or a text, and not the thing itself."""
AVERAGES = _words("average avg mean promedio media")
EXTREMES = _words("min max minimum maximum")
SUMMARIES = AVERAGES | EXTREMES
SUMMARIES |= _words("total totals subtotal sum suma count median mediana stdev std")
BESIDE_A_SUMMARY = _words("grand general overall dev rating score stars")
NO_VALUE = _words("na n/a #n/a <na> nan null \\n . ? #null! #div/0! #value! #ref! #name? #num!") | {
    ""
}
"""How tools write a missing label. Texts are never read this way."""

LONGEST_NAME, _LONGEST_LABEL = 60, 200
_KNOWN = TEXT | LABEL | MAYBE_LABEL | PREDICTION | {"id"}
_BESIDE_A_BROAD_NAME = _words("true actual user customer human manual final index code value my")
_ID = _words("id uuid guid")
_NUMBER = _words("number no nr num nbr numero nummer")
_NUMBER_OF_SOMETHING_ELSE = _words(
    "of row line index phone telephone mobile telefono flight room seat store star stars"
)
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


def words_for_labels(header: str) -> set[str]:
    """The header's words that are usual for labels or ratings."""
    words = set(name_words(header))
    if not words <= _KNOWN | RATING | _BESIDE_A_BROAD_NAME:
        words -= BROAD
    return (words - {"category", "categoria"}) & (LABEL | MAYBE_LABEL | RATING)


def is_id(header: str) -> bool:
    """`Ticket ID`, `ResponseId` and `customer_id` are ids, though perhaps not the row's."""
    words = name_words(header)
    return not _ID.isdisjoint(words) or words in (["tweetid"], ["textid"])


def may_be_row_id(header: str) -> bool:
    """`Ticket ID`, `Ticket number`, `Case #` and `Nº` are the row's id if their values say so."""
    words = name_words(header)
    if is_id(header):
        return True
    if len(words) > 3 or not _NUMBER_OF_SOMETHING_ELSE.isdisjoint(words):
        return False
    return not _NUMBER.isdisjoint(words[:1] + words[-1:]) or bool(re.search("#|[Nn]°|№", header))


def has_one_text_each(ids: Sequence[str | None], texts: Sequence[str]) -> bool:
    """Whether the lines that share an id share their text too."""
    distinct = len(set(ids))
    return distinct == len(ids) or distinct == len(set(zip(ids, texts, strict=True)))


def identify_texts(
    ids: Sequence[str], texts: Sequence[str], targets: Sequence[str] | None = None
) -> bool:
    """Whether these could be the rows' ids. An export may repeat a few of its lines."""
    repeats = len(ids) - len(set(zip(ids, targets or ids, strict=True)))
    return all(ids) and repeats <= max(1, len(ids) / 10) and has_one_text_each(ids, texts)


def is_row_id(header: str) -> bool:
    """`id` and `tweet_id` are, whatever their values."""
    rest = set(name_words(header)) - TEXT - {"row", "item", "doc", "status", "str"}
    return rest in ({"id"}, {"uuid"}, {"tweetid"}, {"textid"})


def is_row_number(header: str) -> bool:
    """Also a column with no header, as pandas writes a frame's index."""
    return set(name_words(header)) <= {"index", "idx", "row", "number", "no", "n", "unnamed"}


def count_rows(cells: Sequence[str]) -> bool:
    """Whether they are 0, 1, 2… or 1, 2, 3…"""
    start = int(cells[:1] != ["0"])
    return all(plain_id(cell.strip()) == str(number) for number, cell in enumerate(cells, start))


def header_at(name: str, headers: Sequence[str]) -> str:
    """The header that a position such as `3` stands for. Any other name stays as it is."""
    by_position = {str(at): header for at, header in enumerate(headers, 1)}
    return name if name in headers else by_position.get(name.strip(), name)


def unique_names(headers: Iterable[str]) -> list[str]:
    """A second `note` becomes `note_2`."""
    taken: dict[str, None] = {}
    for header in headers:
        name, count = cell_text(header), 1
        while name in taken:
            count += 1
            name = f"{header}_{count}"
        taken[name] = None
    return list(taken)


def plain_id(id: str) -> str:
    """`1` for `1.0`, as spreadsheets and pandas write a whole number."""
    whole = id.endswith("0") and _WHOLE_FLOAT.fullmatch(id)
    return whole[1] if whole else id


def label_of(cell: str) -> str:
    """A cell's label. Labelling tools wrap it, as in `["positive"]` or `[{"rating": 4}]`."""
    value = parse_cell(cell[:_LONGEST_LABEL])
    while isinstance(value, list | dict) and len(value) < 2:
        value = next(iter(value.values() if isinstance(value, dict) else value), "")
    return label_key(cell_text(value))


def looks_like_label(cell: str, expected: Collection[str] = ()) -> bool:
    if len(cell) > LONGEST_NAME:
        return False
    key = label_of(cell)
    if key in expected:
        return True
    if is_number(key):
        return abs(float(key)) <= 10 and (2 * float(key)).is_integer()
    return word_rank(key) is not None or label_number(key) is not None
