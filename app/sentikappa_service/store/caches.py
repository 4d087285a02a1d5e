"""What systems keep between runs: paid answers, embeddings, and the budget and pace of calls."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import Session, aliased

from sentikappa.billing.answer_file import AnswerFile
from sentikappa.billing.budget import Budget
from sentikappa.core.systems import Answer
from sentikappa.core.teamwork import Team
from sentikappa.errors import advising
from sentikappa_service.store import datasets, jobs
from sentikappa_service.store.database import Database, clock, upsert
from sentikappa_service.store.tables import AnswerUse, CachedAnswer, CallBudget, Pace, Vector

_FILE_ADVICE = "Mend that file, or move it out of the data folder."


@dataclass(frozen=True)
class StoredAnswers:
    """The cache of paid answers. The library reaches the same table through `SharedAnswers`."""

    database: Database
    file: AnswerFile
    """Where the library put its answers while it had no database. They are taken over on need."""
    dataset_id: str | None = None
    """Is noted as a user of each answer that is read or written. Once it is deleted, answers still
    in flight are dropped: they would undo a purge."""

    def known(self, keys: Sequence[str]) -> set[str]:
        return set(self._read(keys))

    def get(self, keys: Sequence[str]) -> dict[str, Answer]:
        found = self._read(keys)
        if found and self.dataset_id is not None:
            with self.database.write() as session:
                _note_uses(session, self.dataset_id, found)
        return found

    def put(self, system: str, answers: Mapping[str, Answer]) -> None:
        # Sorted, so that two workers with the same answers cannot deadlock.
        rows = [{"key": key, "system": system, **answers[key]._asdict()} for key in sorted(answers)]
        if rows:
            with self.database.write() as session:
                if self.dataset_id is not None:
                    _note_uses(session, self.dataset_id, answers)
                session.execute(upsert(session, CachedAnswer).on_conflict_do_nothing(), rows)

    def _read(self, keys: Sequence[str]) -> dict[str, Answer]:
        table = CachedAnswer
        query = sa.select(table.key, table.polarity, table.score, table.reason, table.label)
        with self.database.read() as session:
            found = {
                key: Answer._make(answer)
                for batch in _batches(keys)
                for key, *answer in session.execute(query.where(table.key.in_(batch)))
            }
        if self.file.path.exists() and (missing := [key for key in keys if key not in found]):
            found |= self._take_over(missing)
        return found

    def _take_over(self, keys: Sequence[str]) -> dict[str, Answer]:
        """Copies from the file, so that workers on other machines and backups have them too."""
        with advising("unusable_cache", _FILE_ADVICE):
            found = self.file.dated_answers(keys)
        rows = [
            {"key": key, "system": system, "answered_at": answered_at, **answer._asdict()}
            for key, (system, answer, answered_at) in sorted(found.items())
        ]
        if rows:
            with self.database.write() as session:
                session.execute(upsert(session, CachedAnswer).on_conflict_do_nothing(), rows)
        return {key: dated.answer for key, dated in found.items()}


class StoredBudget(Budget):
    """A job's tries. What its first start was allowed holds over every restart."""

    def __init__(self, database: Database, job_id: str) -> None:
        super().__init__()
        self._database, self._job_id = database, job_id

    def draw(self, account: str, tries: int) -> int:
        own = {"job_id": self._job_id, "account": account}
        with self._database.write() as session:
            jobs.get(session, self._job_id, hold=True)
            opening = upsert(session, CallBudget).values(**own, tries_left=self.allowed(account))
            session.execute(opening.on_conflict_do_nothing())
            row = session.get_one(CallBudget, own, with_for_update=True)
            granted = min(tries, row.tries_left)
            row.tries_left -= granted
        return granted


@dataclass(frozen=True)
class StoredPacer:
    database: Database

    def reserve(self, system: str, seconds: float) -> float:
        with self.database.write() as session:
            now = clock(session)
            start = sa.case((Pace.booked_until > now, Pace.booked_until), else_=now)
            booking = (
                upsert(session, Pace)
                .values(system=system, booked_until=now + seconds)
                .on_conflict_do_update(
                    index_elements=[Pace.system], set_={"booked_until": start + seconds}
                )
            )
            ahead: float = session.scalars(booking.returning(Pace.booked_until - now)).one()
        return max(0, ahead - seconds)


@dataclass(frozen=True)
class StoredVectors:
    database: Database
    dataset_id: str
    team: Team | None = None

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        query = sa.select(Vector.key, Vector.vector).filter_by(dataset_id=self.dataset_id)
        with self.database.read() as session:
            return {
                key: vector
                for batch in _batches(keys)
                for key, vector in session.execute(query.where(Vector.key.in_(batch)))
            }

    def put(self, vectors: Mapping[str, bytes]) -> None:
        for batch in _batches(sorted(vectors)):
            rows = [
                {"dataset_id": self.dataset_id, "key": key, "vector": vectors[key]} for key in batch
            ]
            with self.database.write() as session:
                datasets.get(session, self.dataset_id, hold=True)
                session.execute(upsert(session, Vector).on_conflict_do_nothing(), rows)


def _note_uses(session: Session, dataset_id: str, keys: Iterable[str]) -> None:
    datasets.get(session, dataset_id, hold=True)
    for batch in _batches(sorted(keys)):
        rows = [{"dataset_id": dataset_id, "key": key} for key in batch]
        session.execute(upsert(session, AnswerUse).on_conflict_do_nothing(), rows)


def purge_answers(session: Session, file: AnswerFile, dataset_id: str) -> None:
    """Delete the answers asked for this dataset, except those that another dataset uses too."""
    other = aliased(AnswerUse)
    shared = sa.exists().where(other.key == AnswerUse.key, other.dataset_id != dataset_id)
    keys = sa.select(AnswerUse.key).where(AnswerUse.dataset_id == dataset_id, ~shared)
    if file.path.exists():
        with advising("unusable_cache", _FILE_ADVICE):
            file.delete(session.scalars(keys).all())  # Or they would be taken over again.
    session.execute(sa.delete(CachedAnswer).where(CachedAnswer.key.in_(keys)))


def _batches(keys: Sequence[str]) -> Iterator[Sequence[str]]:
    return (keys[start : start + 2_000] for start in range(0, len(keys), 2_000))
