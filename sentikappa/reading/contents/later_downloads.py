"""One of our own downloads as a dataset's later file."""

from sentikappa.reading.contents.earlier_files import DROPPED, KEPT, LABEL_ROLES, EarlierFiles, Role
from sentikappa.reading.contents.own_downloads import SOURCE_PREFIX, has_model_labels, own_headers
from sentikappa.reading.options import ReadOptions
from sentikappa.reading.tables.table import Table


def with_own_columns(
    table: Table, known: dict[str, Role], earlier: EarlierFiles
) -> dict[str, Role]:
    """Its `id` is the id and its `label` the label, whatever the dataset calls them."""
    ours, first = own_headers(table.columns), earlier.files[0].read_as
    known = {header: role for header, role in known.items() if header not in ours}
    for name in ours:
        role, header = earlier.role_of(name), SOURCE_PREFIX + name
        if role is not None and role.role in (KEPT, DROPPED) and header in table.columns:
            known.setdefault(header, role)

    def is_filled(header: str) -> bool:
        return any(cells[table.columns.index(header)] for cells in table.sample)

    has_other_labels = any(role.role in LABEL_ROLES for role in known.values())
    wanted = {
        "text": True,
        "id": is_filled("id"),
        "label": not has_model_labels(table.columns)
        and (is_filled("label") or not has_other_labels),
        "target": bool(first.target_column or first.each_target) and is_filled("target"),
    }
    # A scored file's download repeats the columns that its texts and ids came from.
    repeated = {f"{header}_column" for header in ("text", "id") if wanted[header]}
    for header, role in known.items():
        if role.role in repeated and not role.is_kept:
            known[header] = role._replace(role=DROPPED)
    for header in ours:
        kind = f"{header}_column" if wanted.get(header) else DROPPED
        named = (x.column for x in earlier.roles if x.role == kind != DROPPED and not x.is_made_up)
        known[header] = Role(next(named, header), kind, is_made_up=False, is_kept=False)
    return known


def for_settled_labels(options: ReadOptions, earlier: EarlierFiles) -> ReadOptions:
    """Our downloads hold the scale's own labels, which the first file's renames must not turn."""
    carried = earlier.files[0].read_as.label_map
    renames = {
        old: new
        for old, new in options.renames().items()
        if old not in earlier.scale.labels or carried.get(old) != new
    }
    return options.model_copy(update={"label_map": renames})
