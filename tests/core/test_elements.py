import pytest

from sentikappa.core.corpus import Texts
from sentikappa.core.elements import strip_elements

TEXT = "@Acme, ask @acmehelp (#fail) at https://t.co/x\nnow"


@pytest.mark.parametrize(
    ("elements", "left"),
    [
        ([], TEXT),
        (["hashtags"], "@Acme, ask @acmehelp at https://t.co/x\nnow"),
        (["mentions"], "Acme, ask (#fail) at https://t.co/x\nnow"),
        (["urls"], "@Acme, ask @acmehelp (#fail) at now"),
        (["hashtags", "mentions", "urls"], "Acme, ask at now"),
    ],
)
def test_elements_go_but_the_target_stays(elements, left):
    assert strip_elements(Texts([TEXT], target=("@acme",)), elements).texts == [left]


def test_each_row_keeps_its_own_target():
    inputs = Texts(["@a @b", "@a @b"], row_targets=[("a",), ("@B",)])
    assert strip_elements(inputs, ["mentions"]).texts == ["a", "b"]
