"""Advice as a page gives it: each field that it names is a link to a control on that page.

An error's own advice is written for any front end. A page shows it only if the form has all the
controls that it names. Where it needs other words or another page, `ON_PAGES` has those.
"""

from collections.abc import Iterable, Mapping
from string import Template
from typing import NamedTuple

from markupsafe import Markup, escape


class Link(NamedTuple):
    address: str
    text: str


OTHER_PAGES = {
    "to_upload": Link("/", "upload the file again"),
    "to_labelling": Link("/ui/datasets/{dataset}/labelling", "label more texts"),
    "to_batches": Link("/ui/datasets/{dataset}/labelling", "the Label tab"),
    "to_sheet": Link("/ui/datasets/{dataset}/sheet", "send it as a sheet of labels"),
    "to_changes": Link("/ui/datasets/{dataset}/changes", "the Changes tab"),
    "to_answers": Link("/ui/datasets/{dataset}#answers", "add that tool's answers"),
    "to_comparison": Link("/ui/datasets/{dataset}", "start a new comparison"),
}
"""Advice names these as it names fields."""

_STANDS_FOR = {"where": "where_column", "test_where": "test_column"}
"""A condition takes several controls, and its first is the one with a name of its own."""

_OWN = "the error's own advice"
_ANOTHER_SYSTEM = ["Leave it out of the $systems.", "Choose another system under $system."]
_NEW_MODEL = "To make a new model, $to_comparison."
ON_PAGES: dict[str, list[str]] = {
    # Reading a file
    "label_order": [
        "If the labels are codes, put the $labels in order with the arrows. "
        "If they have no order, as emotions have none, tick $ordered."
    ],
    "unmet_labels": ["If a label is missing, add it to the $labels."],
    "lopsided_scale": ["If a label is missing, add it to the $labels."],
    "label_for_whole_text": [
        "To label each target here, choose “None” as the $label_column. "
        "To use the file's labels, empty $each_target."
    ],
    "no_file": ["Choose the $file."],
    "no_texts": [
        "If it has labels for rows that are here already, $to_sheet. "
        "Otherwise choose the $text_column."
    ],
    "ambiguous_dates": ["Choose the $date_order. All dates must be in that one order."],
    "many_blanks": ["Answer $blanks"],
    "other_labellers_sheet": [
        "Check $labeller. To take over another's texts, draw a new batch on $to_batches."
    ],
    "later_file_overlaps": [
        "Take that file back first on $to_changes, and add it again afterwards."
    ],
    # Comparing
    "no_labelled_rows": ["First $to_labelling."],
    "no_uploaded_predictions": [
        "Leave it out of the $systems, or $to_answers.",
        "First $to_answers.",
    ],
    "too_much_work": [
        _OWN,
        "Untick some of the $systems or $analyses.",
        "Untick some of the $analyses.",
        "To ask for less, $to_comparison.",
    ],
    "scales_differ": [
        "Choose another dataset under $test_dataset_id, or $to_upload and rename its labels."
    ],
    "needs_given_answers": ["Untick that tool under $informed_by.", *_ANOTHER_SYSTEM],
    "unsupported_language": ["If the dataset's language is wrong, $to_upload and correct it."],
    "rows_lack_targets": [
        "Leave it out of the $systems, or $to_upload and choose its target column.",
        "To give the rows targets, $to_upload and choose its target column.",
    ],
    "model_unsuitable": _ANOTHER_SYSTEM,
    "model_not_allowed": _ANOTHER_SYSTEM,
    "model_labels_unclear": _ANOTHER_SYSTEM,
    "language_not_read": _ANOTHER_SYSTEM,
    "not_a_trained_system": _ANOTHER_SYSTEM,
    "out_of_memory": [
        "Untick some of the $systems, or $to_upload and keep fewer rows.",
        "To work with fewer rows, $to_upload and keep only some.",
    ],
    # Models
    "nothing_to_learn": ["First $to_labelling, so that there are at least two different labels."],
    "model_changed": [_NEW_MODEL],
    "encoder_changed": [_NEW_MODEL],
    "model_format": [_NEW_MODEL],
    "target_missing": ["Choose the $target_column, or fill in $target.", "Fill in $target."],
    "no_probabilities": ["Change $min_confidence.", ""],
    # The page itself shows what there is to do.
    "quote_changed": [""],
    "job_unfinished": [""],
    "job_without_results": [""],
    "no_batch": [""],
    "no_dataset": [""],
}
"""By an error's code or a finding's kind. A page takes the first whose controls it has."""


def fields_in(advice: str) -> list[str]:
    return Template(advice).get_identifiers()


def wordings(code: str, own: str, of_form: Mapping[str, str]) -> list[str]:
    """The ways to give this advice, the best first."""
    general = [own if wording == _OWN else wording for wording in ON_PAGES.get(code, [_OWN])]
    return [of_form[code], *general] if code in of_form else general


def word(wordings: Iterable[str], links: Mapping[str, Link]) -> Markup:
    """The first of the wordings whose fields all have links, or else nothing."""
    for advice in wordings:
        found = {
            name: links.get(_STANDS_FOR.get(name, name)) or links.get(name)
            for name in fields_in(advice)
        }
        if all(found.values()):
            anchors = {name: _anchor(link) for name, link in found.items() if link}
            worded = Markup(Template(escape(advice)).safe_substitute(anchors))
            # A setting is no control of any page.
            return "For whoever runs this service: " + worded if "SENTIKAPPA_" in advice else worded
    return Markup()


def _anchor(link: Link) -> Markup:
    return Markup('<a href="{}">{}</a>').format(*link)
