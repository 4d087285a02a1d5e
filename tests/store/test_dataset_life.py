"""A dataset's life in any order, through the services, beside a plain model of it."""

from collections import Counter
from contextlib import suppress
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from sentikappa.datasets.description import Naming
from sentikappa.errors import Conflict, InvalidInput, NotFound
from sentikappa.reading import ReadOptions, Upload, read_source
from sentikappa.reading.contents.later_files import read_later_files
from sentikappa_service.services.changes import added_rows, changes, sheets, taking_back
from sentikappa_service.services.changes.added_rows import AddingOptions
from sentikappa_service.services.changes.changes import Counts
from sentikappa_service.services.datasets import datasets, rows
from sentikappa_service.services.datasets.source import StoredDataset
from sentikappa_service.services.labels import batches, labels
from sentikappa_service.services.labels.batch_requests import BatchRequest
from sentikappa_service.services.schemas import Window
from tests.support.labelling import SCALE, as_csv

LABELS = st.sampled_from([*SCALE, ""])
LABELLERS = st.sampled_from(["ann", "bo", "final"])
FILES = st.dictionaries(st.integers(0, 15), LABELS, min_size=3, max_size=10)
"""For each of a file's rows, the number of its text and its label."""


def text(number):
    return f"Ride {number} took longer than I had hoped"


def file_of(lines):
    return Upload("file.csv", as_csv(lines).encode())


def counted(change):
    return Counts(**dict(change))


class Model:
    """Everything that ever happened. What was taken back is passed over when it is read."""

    def __init__(self):
        self.numbers = []
        """Of each index's text."""
        self.files = {}
        """The indices that each standing file has."""
        self.log = []
        """Each label, after the file that gave it."""

    @property
    def rows(self):
        return {self.numbers[index]: index for had in self.files.values() for index in had}

    @property
    def labels(self):
        found = {index: {} for index in sorted(self.rows.values())}
        for source, index, labeller, label in self.log:
            if index in found and source in (None, *self.files):
                found[index][labeller] = label
        return {index: {k: v for k, v in given.items() if v} for index, given in found.items()}

    def add(self, id, file):
        known, self.files[id] = self.rows, set()
        for number, label in file.items():
            if (index := known.get(number, len(self.numbers))) == len(self.numbers):
                self.numbers.append(number)
            self.files[id].add(index)
            self.log += [(id, index, "file", label)] if label else []

    def label_counts(self, labeller, given):
        """How many of these labels, by index, are new; and how many change one."""
        had = {index: self.labels.get(index, {}).get(labeller) for index in given}
        news = [index for index, label in given.items() if label and label != had[index]]
        changed = sum(had[index] is not None for index in news)
        return len(news) - changed, changed


class DatasetLife(RuleBasedStateMachine):
    def __init__(self, context):
        super().__init__()
        self.context, self.id = context, None

    def teardown(self):
        """The next example draws batches with the same ids."""
        if self.id is not None:
            datasets.delete(self.context, self.id, purge_answers=False)

    def lines(self, file):
        lines = [["id", "text", "label"], *([f"r{n}", text(n), x] for n, x in file.items())]
        return lines if self.has_ids else [line[1:] for line in lines]

    def store(self, file, at_random=False):
        options = ReadOptions(labels=SCALE, language="en", labelled_at_random=at_random)
        # A file must have two labels, or rows without one.
        reading = read_source(file_of(self.lines({99: ""} | file)), options, self.context.settings)
        return datasets.create(self.context, reading, Naming()).id

    def add_file(self, id, file, dry_run=False, at_random=False):
        context, options = self.context, ReadOptions(labelled_at_random=at_random)
        earlier = changes.earlier_files(context, id)
        later = read_later_files(
            [file_of(self.lines(file))], None, options, earlier, context.settings
        )
        adding = AddingOptions(dry_run=dry_run, known_rows=None if self.has_ids else "skip")
        return added_rows.add(context, id, later, adding).change

    def send_sheet(self, given, labeller, blanks, dry_run=False):
        lines = [[index, text(self.model.numbers[index]), x] for index, x in given.items()]
        form = sheets.SheetForm(labeller=labeller, blanks=blanks, dry_run=dry_run)
        file = file_of([["index", "text", "label"], *lines])
        sheet = sheets.read(self.context, self.id, file, form)
        return sheets.save(self.context, self.id, file.name, sheet, form).change

    def stored_rows(self, id=None, version=None):
        selection = rows.RowSelection(rows="all", limit=1000, version=version)
        return rows.page(self.context, id or self.id, selection).items

    def state(self):
        sample = batches.sample(self.context, self.id)
        dataset = datasets.get(self.context, self.id)
        drawn = sample.included.tolist(), sample.probabilities.tolist()
        return self.stored_rows(), drawn, dataset.labellers

    def apply_and_take_back(self, send, sent, random):
        """Applies a file in one order, takes it back, and applies it in another."""
        before, shown = self.state(), send(sent, dry_run=True)
        assert self.state() == before
        first = send(sent)
        assert counted(first) == counted(shown)
        after = self.state()
        if first.id is not None:
            taking_back.take_back(self.context, self.id, first.id)
        assert self.state() == before
        shuffled = dict(random.sample(list(sent.items()), len(sent)))
        second = send(shuffled)
        assert counted(second) == counted(shown)
        return after, shuffled, first, second

    @initialize(file=FILES, has_ids=st.booleans(), at_random=st.booleans())
    def upload(self, file, has_ids, at_random):
        self.has_ids, self.model, self.batch, self.compared = has_ids, Model(), None, []
        self.id = self.store(file, at_random)
        self.model.add("first", {99: ""} | file)

    @rule(file=FILES, at_random=st.booleans(), random=st.randoms(use_true_random=True))
    def add(self, file, at_random, random):
        def send(file, dry_run=False):
            return self.add_file(self.id, file, dry_run, at_random)

        known = self.model.rows
        new_count = len(file.keys() - known.keys())
        expected = self.model.label_counts("file", {known.get(n, -n - 1): file[n] for n in file})
        if new_count or any(expected):
            _, shuffled, first, change = self.apply_and_take_back(send, file, random)
            assert (change.added_rows, change.known_rows) == (new_count, len(file) - new_count)
            assert (change.new_labels, change.changed_labels) == expected
            self.model.add(first.id, file)
            del self.model.files[first.id]
            self.model.add(change.id, shuffled)
        with pytest.raises(Conflict):
            send(file)

    @precondition(lambda self: len(self.model.files) > 1)
    @rule(number=st.integers(16, 30), random=st.randoms(use_true_random=True))
    def add_an_export_that_overlaps(self, number, random):
        """It repeats rows with their labels, which must outlast the file that first gave them."""
        given = self.model.labels
        repeated = {n: given[at].get("file", "") for n, at in self.model.rows.items() if n != 99}
        self.add(repeated | {number: ""}, at_random=False, random=random)

    @rule(id=st.uuids(), size=st.integers(1, 12), labellers=st.sampled_from([[], ["ann", "bo"]]))
    def draw(self, id, size, labellers):
        """A batch's id seeds its rows, so Hypothesis must choose it to repeat an example."""
        request = BatchRequest(size=size, labellers=labellers)
        # A conflict means that nothing is left to label.
        with suppress(Conflict), patch.object(batches, "new_id", return_value=id.hex):
            self.batch = batches.draw(self.context, self.id, request)
            assert not any(self.model.labels[index] for index in self.batch_rows(None))

    def batch_rows(self, labeller):
        selection = batches.BatchSelection(
            labeller=labeller if labeller in self.batch.labellers else None
        )
        return [row.index for row in batches.page(self.context, self.batch.id, selection).items]

    def some_rows(self, data, labeller):
        """The start of the newest batch, or any rows."""
        left = self.batch_rows(labeller) if self.batch and data.draw(st.booleans()) else []
        if left:
            return left[: data.draw(st.integers(1, len(left)))]
        present = st.sampled_from(list(self.model.labels))
        return data.draw(st.lists(present, min_size=1, max_size=8, unique=True))

    @rule(data=st.data(), labeller=LABELLERS)
    def label(self, data, labeller):
        given = {index: data.draw(LABELS) for index in self.some_rows(data, labeller)}
        sent = [{"index": index, "label": label or None} for index, label in given.items()]
        labels.add(self.context, self.id, labels.NewLabels(labeller=labeller, labels=sent))
        had = self.model.labels
        news = [(at, x) for at, x in given.items() if x != had[at].get(labeller, "")]
        self.model.log += [(None, index, labeller, label) for index, label in news]

    @rule(
        data=st.data(),
        labeller=LABELLERS,
        blanks=st.sampled_from(["skip", "wait"]),
        random=st.randoms(use_true_random=True),
    )
    def return_sheet(self, data, labeller, blanks, random):
        def send(given, dry_run=False):
            return self.send_sheet(given, labeller, blanks, dry_run)

        some = self.some_rows(data, labeller)
        given = {index: data.draw(LABELS) for index in some} | {some[-1]: SCALE[0]}
        try:
            after, _, _, change = self.apply_and_take_back(send, given, random)
        except InvalidInput as error:
            assert error.code == "other_labellers_sheet"
            return
        assert self.state() == after
        assert (change.new_labels, change.changed_labels) == self.model.label_counts(
            labeller, given
        )
        if change.id is not None:
            self.model.files[change.id] = set()
            self.model.log += [(change.id, at, labeller, x) for at, x in given.items() if x]
        assert send(given).id is None

    @precondition(lambda self: len(self.model.files) > 1)
    @rule(data=st.data())
    def take_back(self, data):
        id = list(self.model.files)[data.draw(st.integers(1, len(self.model.files) - 1))]
        taking_back.take_back(self.context, self.id, id)
        del self.model.files[id]

    def read_for_a_comparison(self, version):
        source = StoredDataset(self.context, datasets.get(self.context, self.id, version))
        corpus = source.corpus(source.labelled_rows)
        return list(corpus.inputs.texts), corpus.labels.tolist(), source.all_rows.tolist()

    @rule()
    def compare(self):
        """A comparison reads the newest version, and every earlier one still reads its own."""
        version, labelled = datasets.get(self.context, self.id).version, self.model.labels
        self.compared.append((version, self.read_for_a_comparison(version)))
        texts, _, indices = self.compared[-1][1]
        assert texts == [text(self.model.numbers[at]) for at in labelled if labelled[at]]
        assert indices == list(labelled)
        assert all(self.read_for_a_comparison(version) == then for version, then in self.compared)

    @rule(first=FILES, second=FILES)
    def upload_two_files_as_one(self, first, second):
        both = first | {n: label or first.get(n, "") for n, label in second.items()}
        grown, whole = self.store(first), self.store(both)
        with suppress(Conflict):  # The second has nothing new.
            self.add_file(grown, second)
        assert self.stored_rows(grown) == self.stored_rows(whole)

    @precondition(lambda self: len(self.model.log) > 30)
    @rule(file=FILES, has_ids=st.booleans())
    def delete(self, file, has_ids):
        datasets.delete(self.context, self.id, purge_answers=False)
        with pytest.raises(NotFound):
            changes.newest(self.context, self.id, Window())
        self.upload(file, has_ids, at_random=False)

    @invariant()
    def the_dataset_is_as_the_model_says(self):
        found, dataset = self.stored_rows(), datasets.get(self.context, self.id)
        assert {row.index: row.labels for row in found} == self.model.labels
        assert all(row.text == text(self.model.numbers[row.index]) for row in found)
        tally = Counter(row.label for row in found)
        assert (dataset.unlabelled_count, +Counter(dataset.label_counts)) == (
            tally.pop(None, 0),
            tally,
        )
        listed = changes.newest(self.context, self.id, Window(limit=1000)).items
        assert [change.id for change in reversed(listed)] == list(self.model.files)[1:]
        chances = batches.sample(self.context, self.id).probabilities
        assert len(chances) == len(found) and np.all((chances >= 0) & (chances <= 1))


def test_a_datasets_life_in_any_order(context):
    run_state_machine_as_test(
        lambda: DatasetLife(context),
        settings=settings(
            max_examples=12, stateful_step_count=20, suppress_health_check=list(HealthCheck)
        ),
    )
