"""What a dataset's files have settled: each column's role, and the rules for labels."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from sentikappa.core.labels import label_key
from sentikappa.core.scale import Scale
from sentikappa.core.targets import merged_word_lists, name_key
from sentikappa.core.values import value_key
from sentikappa.datasets.read_as import ReadAs
from sentikappa.reading.contents.own_downloads import OWN_NAMES, OWN_TOOL
from sentikappa.reading.contents.renamed_columns import is_respelt, is_reworded
from sentikappa.reading.options import split_list
from sentikappa.reading.tables import names

KEPT, DROPPED = "kept", "dropped"
"""A column's role, unless it is that of a field such as `text_column`."""

ONE_COLUMN_ROLES = ("text_column", "label_column", "labeller_column", "target_column", "id_column")
LABEL_ROLES = ("label_column", "label_columns", "labeller_column")
_MOST_NAMES_COMPARED = 10_000


class EarlierFile(NamedTuple):
    """What became of the columns of one of a dataset's files."""

    read_as: ReadAs
    kept_columns: Sequence[str]
    dropped_columns: Sequence[str]
    renamed_columns: Mapping[str, str] = {}
    """Its headers that were other names for the dataset's columns, each with that column."""

    def without_own_headers(self) -> "EarlierFile":
        """What `id` and `label` are in one of our downloads says nothing of the user's files."""
        if self.read_as.tool != OWN_TOOL:
            return self
        ours = {role: None for role in ONE_COLUMN_ROLES if getattr(self.read_as, role) in OWN_NAMES}
        return EarlierFile(
            self.read_as.model_copy(update=ours),
            self.kept_columns,
            [name for name in self.dropped_columns if name not in OWN_NAMES],
            {name: x for name, x in self.renamed_columns.items() if name not in OWN_NAMES},
        )


class Role(NamedTuple):
    column: str
    """Its name, as the dataset spells it."""
    role: str
    is_made_up: bool
    """Whether the file had no header, so that the name says nothing about another file."""
    is_kept: bool
    """Whether it is among the other columns, as one with a role can be too."""

    @property
    def was_passed_over(self) -> bool:
        """Whether it was dropped, or was headed like labels and was not taken for them."""
        return self.role == DROPPED or (
            self.role == KEPT and bool(names.words_for_labels(self.column))
        )


@dataclass(frozen=True)
class EarlierFiles:
    """What a dataset's files have settled for those that follow."""

    scale: Scale
    language: str
    files: Sequence[EarlierFile]
    """Oldest first."""
    column_map: Mapping[str, str] = field(default_factory=dict)
    """What the user says of the next file: headers, each with the dataset's column that it is.

    A header that is given its own name is not taken for any other column.
    """

    @cached_property
    def roles(self) -> list[Role]:
        """Each column's role in the first file that had it."""
        found: dict[str, Role] = {}
        for read_as, kept, dropped, renamed in map(EarlierFile.without_own_headers, self.files):
            other_spellings = set(map(value_key, [*found, *renamed]))
            roles = [(getattr(read_as, role), role) for role in ONE_COLUMN_ROLES]
            roles += [(name, "label_columns") for name in read_as.label_columns]
            made_up = has_no_header(read_as)
            for name, role in roles:
                if name is not None and value_key(name) not in other_spellings:
                    found.setdefault(name, Role(name, role, made_up, name in kept))
            dropped = [name for name in dropped if value_key(name) not in other_spellings]
            for role, columns in ((KEPT, kept), (DROPPED, dropped)):
                for name in columns:
                    found.setdefault(name, Role(name, role, read_as.header_row == 0, role == KEPT))
        return list(found.values())

    @property
    def each_target(self) -> dict[str, list[str]] | None:
        """The first file's word list, with the names and words that later files have brought.

        A name whose words have all gone to a new one was renamed.
        """
        carried = self.files[0].read_as.each_target
        for later in filter(None, (file.read_as.each_target for file in self.files[1:])):
            if carried:
                own, taken = set(map(name_key, later)), {*map(name_key, chain(*later.values()))}
                kept = {
                    name: words
                    for name, words in carried.items()
                    if name_key(name) in own or not taken.issuperset(map(name_key, words))
                }
                carried = merged_word_lists([kept, later])
        return carried

    def role_of(self, header: str) -> Role | None:
        """That of the column that has had this name, in any case."""
        return self._by_name.get(header) or self._by_key.get(value_key(header))

    def match(self, headers: Sequence[str], named: Collection[str] = ()) -> dict[str, Role]:
        """Those of a file's headers that the dataset knows. Each column goes to one header.

        A column that the file lacks may be there under another name. A name that is only alike is
        trusted where that keeps a column out, and never to make it the labels or the id; nor for
        the headers whose keys are `named`, to which the user has given a role.
        """
        stated = {value_key(header): column for header, column in self.column_map.items()}
        known: dict[str, Role] = {}
        taken: set[str] = set()
        for header in sorted(headers, key=lambda header: header not in self._by_name):
            role = self.role_of(stated.get(value_key(header), header))
            if role is not None and role.column not in taken:
                known[header] = role
                taken.add(role.column)
        absent = [x for x in self.roles if x.column not in taken and not x.is_made_up]
        new = [x for x in headers if x not in known and value_key(x) not in stated]
        if len(absent) * len(new) > _MOST_NAMES_COMPARED:
            return known
        for role in absent:
            if found := [x for x in new if x not in known and is_respelt(x, role.column)]:
                known[found[0]] = role
        absent = [role for role in absent if role not in known.values()]
        for header in new:
            alike = [role for role in absent if is_reworded(header, role.column)]
            is_free = header not in known and value_key(header) not in named
            if is_free and alike and all(role.was_passed_over for role in alike):
                known[header] = alike[0]
                absent.remove(alike[0])
        return known

    def columns_for(self, role: str, headers: Iterable[str]) -> list[str]:
        """Those of these headers that have this role."""
        return [x for x in headers if (found := self.role_of(x)) and found.role == role]

    def label_rules(
        self, label_map: dict[str, str] | None, drop_labels: object
    ) -> tuple[dict[str, str], list[str]]:
        """The first file's renamed and dropped labels, with a later file's own on top of them.

        An empty `label_map` or `drop_labels` clears the first file's.
        """
        first, own_drops = self.files[0].read_as, list(map(label_key, split_list(drop_labels)))
        renames = {} if label_map == {} else first.label_map | (label_map or {})
        dropped = [] if drop_labels is not None and not own_drops else first.drop_labels
        dropped = [label for label in dropped if label not in (label_map or {})]
        renames = {old: new for old, new in renames.items() if old != new}
        return renames, list(dict.fromkeys([*dropped, *own_drops]))

    @cached_property
    def _by_name(self) -> dict[str, Role]:
        return {role.column: role for role in self.roles}

    @cached_property
    def _by_key(self) -> dict[str, Role]:
        other_names = {
            value_key(header): self._by_name[column]
            for file in self.files
            for header, column in file.without_own_headers().renamed_columns.items()
            if column in self._by_name  # The file that brought it may have been taken back.
        }
        return other_names | {value_key(role.column): role for role in reversed(self.roles)}


def has_no_header(read_as: ReadAs) -> bool:
    return read_as.header_row == 0 or read_as.format in ("lines", "rows")
