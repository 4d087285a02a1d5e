import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sentikappa.core.batches import EVERYONE, GrowingSample, counted_rows, deal
from sentikappa.core.sampling import Sample


def of_file(labelled, at_random=False, seed=0):
    return GrowingSample.starting_from(Sample.of_file(labelled, at_random, seed))


def unlabelled(count, seed=0):
    return of_file(np.zeros(count, bool), seed=seed), np.zeros(count, bool)


def with_new_file(sample, done, count, seed):
    parts = zip(vars(sample).values(), vars(unlabelled(count, seed)[0]).values(), strict=True)
    return GrowingSample(*map(np.concatenate, parts)), np.pad(done, (0, count))


def label(sample, done, size, answered=(None,), groups=None, seed=0):
    """Draws a batch, of which each labeller answers so many of their first rows."""
    random, count = np.random.default_rng([seed, size]), len(answered)
    batch = sample.draw(size, done, random, groups, count, 0.2 if count > 1 else 0)
    for labeller, first in enumerate(answered):
        done[batch.rows[np.isin(batch.owners, [labeller, EVERYONE])][:first]] = True
    return sample.after(batch, done[batch.rows], done, seed + 10**6 * size), batch


def test_a_half_done_batch_is_a_smaller_one_and_its_rest_is_handed_out_again():
    sample, done = unlabelled(500)
    half, first = label(sample, done, 100, answered=[40])
    assert first.rows.tolist() == np.argsort(sample.numbers)[:100].tolist()
    assert (half.probabilities == 40 / 500).all()
    assert np.array_equal(half.as_sample().included, done)
    assert label(half, done, 60)[1].rows.tolist() == first.rows[40:].tolist()


def test_answers_after_a_gap_count_once_it_is_filled():
    sample, done = unlabelled(500)
    batch = sample.draw(50, done, np.random.default_rng(0))
    done[np.delete(batch.rows, 10)] = True
    gapped = sample.after(batch, done[batch.rows], done, 0)
    assert gapped.included.sum() == 10
    filled, second = label(gapped, done, 1)
    assert (second.rows.tolist(), filled.included.sum()) == ([batch.rows[10]], 50)


def test_one_labellers_lag_does_not_void_the_others_labels():
    sample, done = unlabelled(1000)
    sample, _ = label(sample, done, 200, answered=[None, 0])
    assert np.array_equal(sample.included, done) and done.sum() == 120
    assert (sample.probabilities == 0.12).all()


def test_each_labellers_answers_count_up_to_their_own_first_gap():
    owners = np.array([0, 1, EVERYONE, 0, 1, 1, 0, EVERYONE, 0])
    answered = np.array([1, 0, 1, 1, 1, 0, 1, 0, 1], bool)
    assert counted_rows(owners, answered).tolist() == [1, 0, 1, 1, 0, 0, 1, 0, 0]


def test_the_last_row_makes_it_a_census():
    sample, _ = label(*unlabelled(30), 100)
    assert (sample.probabilities == 1).all()


def test_a_new_file_catches_up_first_and_has_no_probability_until_it_does():
    sample, done = unlabelled(1000)
    sample, _ = label(sample, done, 200)
    sample, done = with_new_file(sample, done, 1000, seed=1)
    untouched, batch = label(sample, done, 100, answered=[0])
    assert (batch.rows >= 1000).all() and not untouched.probabilities[1000:].any()
    sample, _ = label(sample, done, 400)
    for rows in (slice(1000), slice(1000, None)):
        assert (sample.probabilities[rows] == sample.included[rows].mean()).all()
        assert sample.probabilities[rows][0] == pytest.approx(0.3, abs=0.05)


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
    sample = of_file(done)
    done[3] = False
    sample, batch = label(sample, done, 5)
    assert batch.rows[0] == 3 and sample.included.sum() == 14


def test_labels_drawn_at_random_are_a_sample_that_batches_extend():
    done = np.arange(1000) % 10 == 0
    sample = of_file(done, at_random=True)
    assert np.array_equal(sample.included, done) and (sample.probabilities == 0.1).all()
    sample, _ = label(sample, done, 100)
    assert np.array_equal(sample.included, done)
    assert (sample.probabilities == 0.2).all()


def test_ties_between_groups_are_broken_by_chance():
    groups = np.arange(1000) // 100
    firsts = {
        groups[label(*unlabelled(1000), 3, groups=groups, seed=x)[1].rows[0]] for x in range(80)
    }
    assert len(firsts) == 10


def test_labelling_one_group_leaves_the_others_one_stratum():
    groups = np.arange(1000) // 100
    sample, done = unlabelled(1000)
    sample, _ = label(sample, done, 50)
    sample, batch = label(sample, done, 40, answered=[1], groups=groups)
    others = groups != groups[batch.rows[0]]
    assert (sample.probabilities[others] == sample.included[others].mean()).all()


@pytest.mark.parametrize(("first", "second"), [([35], [61]), ([None, 5], [3, None])])
def test_weights_of_one_over_pi_are_unbiased_through_a_tangled_history(first, second):
    """Chosen labels, a batch left unfinished, an added file, then such a batch by group."""
    groups = np.concatenate([np.repeat([0, 1], [500, 100]), np.repeat([0, 1], [100, 300])])
    truth = np.random.default_rng(0).random(1000) < np.where(groups, 0.8, 0.2)
    truth[600:] |= np.arange(400) % 3 == 0
    totals = []
    for seed in range(1000):
        came = truth[:600] & (np.arange(600) < 100)
        sample = of_file(came, seed=[seed, 0])
        done = came | truth[:600] & (np.arange(600) % 2 == 0)
        sample, _ = label(sample, done, 60, first, seed=seed)
        sample, done = with_new_file(sample, done, 400, [seed, 1])
        sample, _ = label(sample, done, 160, second, groups, seed)
        totals.append((truth[sample.included] / sample.probabilities[sample.included]).sum())
    assert abs(np.mean(totals) - truth.sum()) < 3 * np.std(totals) / np.sqrt(len(totals))


@given(st.integers(1, 300), st.integers(1, 5), st.integers(1, 8), st.floats(0, 1))
@settings(derandomize=True, deadline=None)
def test_every_group_is_dealt_fairly_and_has_its_part_of_the_shared_rows(
    size, labellers, group_count, overlap
):
    groups = np.arange(size) % group_count
    owners = deal(groups, labellers, overlap, np.random.default_rng(size))
    shared_count = round(overlap * size)
    assert (owners == EVERYONE).sum() == shared_count
    assert np.ptp(np.bincount(owners[owners != EVERYONE], minlength=labellers)) <= 1
    for group in np.unique(groups):
        theirs = owners[groups == group]
        even = shared_count / size * np.arange(1, len(theirs) + 1)
        assert abs(np.cumsum(theirs == EVERYONE) - even).max() < 1 + 1e-9
        assert np.ptp(np.bincount(theirs[theirs != EVERYONE], minlength=labellers)) <= 1


def test_any_place_may_fall_to_anyone():
    dealt = [deal(np.arange(20) % 2, 2, 0.2, np.random.default_rng(x)) for x in range(1000)]
    for owner, share in ((0, 0.4), (1, 0.4), (EVERYONE, 0.2)):
        assert (np.array(dealt) == owner).mean(0) == pytest.approx(share, abs=0.06)
