from sentikappa.pipelines.models.drift import measure_drift, word_profile
from tests.support.planted import make, noise


def test_drift_names_the_new_subject_and_not_the_words_that_any_prose_has_more_of():
    old, new = (make(noise, 400, seed).inputs.texts for seed in (0, 1))
    old = [f"{text} de la" if row % 4 == 0 else text for row, text in enumerate(old)]
    subjects = ("mortgage", "dividend", "mortgage")
    new = [f"the {text} of de la {subjects[row % 3]} 2024" for row, text in enumerate(new)]
    drift = measure_drift(word_profile(old), new)
    assert (drift.detected, drift.new_words) == (True, ["mortgage", "dividend"])
