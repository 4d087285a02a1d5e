"""A system as a contributor would add it. `test_extending.py` puts it into a copy of the source."""

from sentikappa.core.systems import Answer
from sentikappa.systems.definition import Definition, Options


class Smileys:
    def answer(self, questions, advance):
        advance(len(questions))
        return [Answer((":)" in text) - (":(" in text)) for text, _ in questions]


ADDED = Definition(
    name="smiley_count",
    title="smiley counter",
    kind="pretrained",
    description="Goes by the smileys in a text.",
    options=Options,
    build=lambda options, context: Smileys(),
)
