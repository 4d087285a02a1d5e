"""Which texts are copies of each other, and so must stay on one side of a split.

Texts are copies if they have the same words once case, spacing, punctuation, links, mentions and a
leading `RT` are set aside. Near copies and form letters count too. All of it is done on arrays of
hashes: a Python object for each word would take several times as long as an import.
"""

from sentikappa.core.copies.form_letters import with_form_letters
from sentikappa.core.copies.groups import Copies, find_copies, group_copies
from sentikappa.core.copies.sketches import Sketches, sketch_texts

__all__ = ["Copies", "Sketches", "find_copies", "group_copies", "sketch_texts", "with_form_letters"]
