"""The pretrained systems in `informed_by`, whose answers are features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from pydantic import JsonValue

from sentikappa.core.corpus import Texts
from sentikappa.core.systems import Advance, Answer, PretrainedSystem, answers_by_row
from sentikappa.errors import InvalidInput
from sentikappa.systems import asking
from sentikappa.systems.definition import SystemContext
from sentikappa.systems.language_models.encoding import Vectors

_POLARITIES = (-1, 0, 1)


@dataclass(frozen=True)
class AskedSystem:
    name: str
    """With its model, where it has one. A stored model answers only if these are the same."""
    system: PretrainedSystem | Callable[[], Sequence[Answer]]
    """Or what gives a file's answers, by row."""
    label_count: int

    @property
    def width(self) -> int:
        """Of its `features`."""
        return 1 + len(_POLARITIES) + self.label_count

    def require_any_text(self) -> None:
        """Refuses if it has answers for the dataset's rows only."""
        if not isinstance(self.system, PretrainedSystem):
            raise _no_answers(self.name)

    def features(self, inputs: Texts, advance: Advance) -> Vectors:
        """For each row its score, and which polarity and which label it was given, if any."""
        if isinstance(self.system, PretrainedSystem):
            answers = answers_by_row(self.system, inputs, advance)
        else:
            answers = list(self.system())
            if len(answers) != len(inputs):
                raise _no_answers(self.name)
            advance(len(inputs))
        given = np.array([(x.score, x.polarity, x.label) for x in answers], float).reshape(-1, 3)
        scores, polarities, labels = np.hsplit(given, 3)
        columns = [np.nan_to_num(scores), polarities == _POLARITIES]
        return np.hstack([*columns, labels == np.arange(self.label_count)], dtype=np.float16)


def build_asked_system(system: JsonValue, context: SystemContext) -> AskedSystem:
    """`system` is an item of the option `informed_by`."""
    if isinstance(system, dict):
        model = asking.model_of(system, context)
        name = f"{system['name']} ({model})" if model else str(system["name"])
        return AskedSystem(name, asking.build_asked("hybrid", system, context), len(context.scale))
    if context.given_answers is None:
        raise _no_answers(str(system))
    return AskedSystem(str(system), partial(context.given_answers, str(system)), len(context.scale))


def _no_answers(name: str) -> InvalidInput:
    return InvalidInput(
        f"hybrid is informed by {name}, which has answers for the dataset's own rows only. "
        "It can be compared on those, but cannot label other texts.",
        "In $informed_by, name only systems that can be asked about any text.",
        code="needs_given_answers",
        field="systems",
    )
