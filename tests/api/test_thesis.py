"""The six corpora of Blanco Morago (2021), through the API, with no column named."""

import pytest

from tests.support.calls import by_name, experiment, upload
from tests.support.shared import DATA, needs_corpora

pytestmark = needs_corpora

KAPPAS = ["kappa", "weighted_kappa", "quadratic_kappa", "penalized_kappa"]
# The four κ of scikit-learn 1.9's forest over 1,000 splits, then the κ of TextBlob and of VADER.
REFERENCE = {
    "trump-2020": ([0.147, 0.145, 0.141, 0.149], [0.085, 0.152]),
    "biden-2020": ([0.078, 0.081, 0.086, 0.085], [0.057, 0.083]),
    "trump-2016": ([0.304, 0.331, 0.367, 0.269], [0.077, 0.165]),
    "aerolinea-delta": ([0.417, 0.460, 0.507, 0.366], [0.292, 0.375]),
    "aerolinea-american": ([0.356, 0.425, 0.484, 0.271], [0.182, 0.283]),
    "amazon-4000": ([0.121, 0.187, 0.235, 0.012], [0.047, 0.164]),
}


@pytest.mark.parametrize("name", REFERENCE)
def test_the_preset_and_the_lexicons_give_the_reference_figures(client, name):
    dataset = upload(client, DATA / "thesis" / f"{name}.csv")
    thesis = experiment(client, dataset, preset="thesis", systems=["random_forest"], repeats=200)
    as_published = [{"name": name, "straighten_quotes": False} for name in ("textblob", "vader")]
    lexicons = experiment(client, dataset, systems=as_published)
    forest = by_name(thesis)["random_forest"]
    assert [forest[kappa]["value"] for kappa in KAPPAS] == pytest.approx(
        REFERENCE[name][0], abs=0.01
    )
    assert [round(one["kappa"]["value"], 3) for one in lexicons["systems"]] == REFERENCE[name][1]
