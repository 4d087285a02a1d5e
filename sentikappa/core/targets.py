"""When two names are of the same target."""

from collections.abc import Iterable, Mapping, Sequence

from sentikappa.core.values import ValueGroups, group_values, value_key
from sentikappa.core.word_lists import bare_word


def name_key(name: str) -> str:
    """As `value_key`, and a leading `@` does not count. Stored models hold these keys."""
    return value_key(bare_word(name))


def merged_word_lists(lists: Iterable[Mapping[str, Sequence[str]] | None]) -> dict[str, list[str]]:
    """Each name as it was first spelt, with the words that it was last given."""
    spellings, merged = dict[str, str](), dict[str, list[str]]()
    for word_list in filter(None, lists):
        for name, words in word_list.items():
            merged[spellings.setdefault(name_key(name), name)] = list(words)
    return merged


def group_targets(names: Sequence[str]) -> ValueGroups:
    return group_values(names, name_key)


def target_cells(targets: Sequence[tuple[str, ...]]) -> list[str]:
    """Each row's aliases as a cell to group by, with every name in its commonest spelling."""
    spellings, places = group_targets([name for aliases in targets for name in aliases])
    names = map(spellings.__getitem__, places.tolist())
    return [", ".join([next(names) for _ in aliases]) for aliases in targets]
