from sentikappa.core.copies import exact_copy_hashes


def test_the_hashes_that_saved_models_hold_never_change():
    texts = ["The bus was late.", "@ann #", "遅い"]
    assert exact_copy_hashes(texts).tolist() == [192763073, 362659283, 287921786]


def test_copies_have_one_hash_wherever_they_stand():
    texts = ["The bus was late.", "The bus was early.", "RT @ann the BUS was late!"]
    first, other, copy = exact_copy_hashes(texts)
    assert first == copy != other
