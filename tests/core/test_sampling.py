import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentikappa.core.sampling import EVERYONE, Sample, assign


def unlabelled(count, seed=0):
    return Sample.of_file(np.zeros(count, bool), False, seed), np.zeros(count, bool)


def label(sample, done, size, answered=None, groups=None):
    """Draws a batch and answers its first rows."""
    batch = sample.draw(size, done, groups)
    done[batch.rows[:answered]] = True
    return sample.after(batch, batch.cuts(done)), batch


def test_a_half_done_batch_is_a_smaller_one_and_its_rest_is_handed_out_again():
    sample, done = unlabelled(500)
    half, first = label(sample, done, 100, answered=40)
    assert first.rows.tolist() == np.argsort(sample.numbers)[:100].tolist()
    assert np.array_equal(half.probabilities, label(*unlabelled(500), 40)[0].probabilities)
    assert np.array_equal(half.included, done)
    assert half.draw(60, done).rows.tolist() == first.rows[40:].tolist()


def test_answers_after_a_gap_count_once_it_is_filled():
    sample, done = unlabelled(500)
    batch = sample.draw(50, done)
    done[np.delete(batch.rows, 10)] = True
    gapped = sample.after(batch, batch.cuts(done))
    assert gapped.included.sum() == 10
    filled, second = label(gapped, done, 1)
    assert (second.rows.tolist(), filled.included.sum()) == ([batch.rows[10]], 50)


def test_the_last_row_makes_it_a_census():
    sample, _ = label(*unlabelled(30), 100)
    assert (sample.probabilities == 1).all()


def test_a_new_file_catches_up_first_and_has_no_probability_until_it_does():
    sample, done = unlabelled(1000)
    sample, _ = label(sample, done, 200)
    sample, done = Sample.joined([sample, unlabelled(1000, seed=1)[0]]), np.pad(done, (0, 1000))
    untouched, batch = label(sample, done, 100, answered=0)
    assert (batch.rows >= 1000).all() and not untouched.probabilities[1000:].any()
    assert len(set(label(sample, done, 400)[0].probabilities)) == 1


def test_each_next_row_goes_to_the_group_with_the_fewest_sampled():
    groups = np.repeat([0, 1, 2], [900, 95, 5])
    sample, done = unlabelled(1000)
    sample, _ = label(sample, done, 40)
    sample, _ = label(sample, done, 65, groups=groups)
    assert np.bincount(groups[sample.included]).tolist() == [50, 50, 5]
    assert (sample.probabilities[groups == 2] == 1).all()


def test_a_group_that_got_no_row_has_no_probability():
    groups = np.arange(1000) % 50
    sample, _ = label(*unlabelled(1000), 20, groups=groups)
    assert set(groups[sample.probabilities > 0]) == set(groups[sample.included])


def test_a_sampled_row_that_lost_its_label_is_asked_first():
    done = np.arange(100) < 10
    sample = Sample.of_file(done, at_random=False)
    done[3] = False
    sample, batch = label(sample, done, 5)
    assert batch.rows[0] == 3 and sample.included.sum() == 14


def test_labels_drawn_at_random_are_a_sample_that_batches_extend():
    done = np.arange(1000) % 10 == 0
    sample = Sample.of_file(done, at_random=True)
    assert np.array_equal(sample.included, done) and (sample.probabilities == 0.1).all()
    sample, _ = label(sample, done, 100)
    assert np.array_equal(sample.included, done)
    assert sample.probabilities == pytest.approx(0.2, abs=0.03)


def test_weights_of_one_over_pi_are_unbiased_through_a_tangled_history():
    """Chosen labels, a half-done batch, an added file, then a batch by group."""
    groups = np.concatenate([np.repeat([0, 1], [500, 100]), np.repeat([0, 1], [100, 300])])
    truth = np.random.default_rng(0).random(1000) < np.where(groups, 0.8, 0.2)
    truth[600:] |= np.arange(400) % 3 == 0
    totals = []
    for seed in range(1500):
        came = truth[:600] & (np.arange(600) < 100)
        sample, done = (
            Sample.of_file(came, False, [seed, 0]),
            came | truth[:600] & (groups[:600] > 0),
        )
        sample, _ = label(sample, done, 60, answered=35)
        sample = Sample.joined([sample, unlabelled(400, [seed, 1])[0]])
        sample, _ = label(sample, np.pad(done, (0, 400)), 80, answered=61, groups=groups)
        totals.append((truth[sample.included] / sample.probabilities[sample.included]).sum())
    assert abs(np.mean(totals) - truth.sum()) < 3 * np.std(totals) / np.sqrt(len(totals))


@given(st.integers(1, 300), st.integers(1, 5), st.floats(0, 1))
def test_shared_rows_are_spread_evenly_and_the_rest_dealt_fairly(size, labellers, overlap):
    owners = assign(size, labellers, overlap)
    shared = np.cumsum(owners == EVERYONE)
    assert shared[-1] == round(overlap * size)
    assert abs(shared - shared[-1] * np.arange(1, size + 1) / size).max() < 1
    assert np.ptp(np.bincount(owners[owners != EVERYONE], minlength=labellers)) <= 1
