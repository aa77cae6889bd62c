"""A table of terms: a column of terms and one of labels, or a column for each type."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hintner.errors import HintnerError
from hintner.formats import suggestion_table
from hintner.formats.delimited import Row
from hintner.formats.files import InputFile
from hintner.formats.labels import check_label_count, label_name
from hintner.formats.notes import listed, shown
from hintner.formats.tables import (
    NOTE_NAMES,
    Table,
    count_filled,
    file_tables,
    find_column,
    name_key,
)
from hintner.text.terms import Term

_TERM_NAMES = (
    *("term", "terms", "phrase", "pattern", "mention", "surfaceform", "entityname", "text"),
    *("name", "word", "keyword", "string", "entity", "begriff", "terme", "término"),
    *("术语", "词语", "词条", "词", "名称", "实体", "关键词"),
)
_LABEL_NAMES = (
    *("label", "labels", "type", "entitytype", "category", "class", "tag", "kind", "entity"),
    *("typ", "kategorie", "catégorie", "tipo", "categoría", "类别", "类型", "标签", "分类"),
)
_ID_NAMES = ("id", "identifier", "conceptid", "termid", "entityid", "kbid", "cui", "code", "编号")
_ROWS_TO_JUDGE = 5_000


class _Columns(NamedTuple):
    term: int
    label: int | None
    id: int | None = None


def is_column_name(cell: str) -> bool:
    """Whether a header would use this word for the terms or their labels."""
    return name_key(cell) in _TERM_NAMES or name_key(cell) in _LABEL_NAMES


def read_terms(file: InputFile, label: str | None) -> Iterator[Term]:
    """The terms of each table in the file. `label` is the one given as LABEL=FILE."""
    for table in file_tables(file, is_column_name):
        yield from table_terms(table, label)


def table_terms(table: Table, label: str | None) -> Iterator[Term]:
    """The terms of one table."""
    if not table.head:
        return
    if (index := _header_index(table)) is not None:
        header = table.take_header(index)
        rows = list(table.rows(header))
        suggested = _restore_suggestions(table, header, rows)
        columns = _named_columns(table, header, rows, label)
    else:
        header, rows = _without_header(table)
        suggested = False
        if label is None and _has_column_per_type(rows):
            yield from _terms_under_types(table, rows)
            return
        columns = _unnamed_columns(table, rows, label)
    _describe(table, header, rows, columns)
    if columns.label is not None:
        yield from _labelled_terms(table, rows, columns.term, columns.label, columns.id, suggested)
        return
    if not (name := label or table.title):
        raise HintnerError(f"{table.name}: the terms have no labels. Add a column named 'label'.")
    if label is None:
        table.source.layout.append(f"no labels, so they are named {shown(name)}")
    for _, cells in rows:
        if text := cells[columns.term].strip():
            yield Term(
                text, name, None if columns.id is None else cells[columns.id].strip() or None
            )


def _header_index(table: Table) -> int | None:
    rows = [cells for _, cells in table.head]
    for index, cells in enumerate(rows):
        term = find_column(cells, _TERM_NAMES)
        if term is not None and find_column(_without(cells, term), _LABEL_NAMES) is not None:
            return index if _is_header(rows, index, term) else None
    index = _first_full_row(rows)
    if count_filled(rows[index]) == 1:
        alone = (
            at
            for at, cells in enumerate(rows[:5])
            if find_column(cells, _TERM_NAMES[:2]) is not None
        )
        index = next(alone, index)
    column = find_column(rows[index], (*_TERM_NAMES, *_LABEL_NAMES))
    if column is None or any(
        row[column:][:1] == [rows[index][column]] for row in rows[index + 1 :]
    ):
        return None
    # "NAME" beside "PLACE" heads a column for each type, and beside "Smith" it is a label.
    if count_filled(rows[index]) > 1 and rows[index][column].strip() in ("NAME", "KEYWORD"):
        return index if find_column(rows[index], _ID_NAMES) is not None else None
    return index


def _is_header(rows: list[list[str]], index: int, term: int) -> bool:
    """A row such as "type,KEYWORD" among others like it is data."""
    return not any(
        row[term:][:1] == [rows[index][term]] for row in rows[:index] if count_filled(row) > 1
    )


def _first_full_row(rows: Sequence[list[str]]) -> int:
    """Titles have one cell, and stand above rows that have more."""
    return next((index for index, cells in enumerate(rows) if count_filled(cells) > 1), 0)


def _without(cells: Sequence[str], column: int | None) -> list[str]:
    return ["" if index == column else cell for index, cell in enumerate(cells)]


def _without_header(table: Table) -> tuple[list[str], list[Row]]:
    table.skip_titles(_first_full_row([cells for _, cells in table.head]))
    header = [f"column {index + 1}" for index in range(len(table.head[0][1]))]
    return header, list(table.rows(header, named=False))


def _named_columns(table: Table, header: list[str], rows: list[Row], given: str | None) -> _Columns:
    term = find_column(header, _TERM_NAMES)
    label = find_column(_without(header, term), _LABEL_NAMES)
    identifier = find_column(header, _ID_NAMES)
    others = [column for column in _filled(rows) if column not in (term, label, identifier)]
    if term is None:
        if len(others) > 1 or (not others and label is None):
            raise HintnerError(
                f"{table.name}: which of {listed(header)} holds the terms? Name that column 'term'."
            )
        # Ontology exports call a concept's name its label.
        term, label = (others[0], label) if others else (label or 0, None)
    elif label is None and given is None and others:
        # Counts and scores repeat too.
        worded = [c for c in others if any(map(str.isalpha, "".join(_values(rows, c))))]
        repeating = [column for column in worded if _repeats(_values(rows, column))]
        if len(repeating) != 1:
            raise HintnerError(
                f"{table.name}: which of {listed(header)} holds the labels? Name that column "
                "'label', or give all the terms one label as LABEL=FILE."
            )
        label = repeating[0]
    return _Columns(term, None if given else label, identifier)


def _unnamed_columns(table: Table, rows: list[Row], given: str | None) -> _Columns:
    filled = _filled(rows)
    if len(filled) == 1:
        return _Columns(filled[0], None)
    values = {column: _values(rows, column) for column in filled}
    ids = [column for column in filled if _are_ids(values[column])]
    rest = [column for column in filled if column not in ids[:1]] if given or filled[2:] else filled
    if given and len(rest) == 1 and not values[ids[0]][0].isdigit():
        return _Columns(rest[0], None, ids[0])
    label = _label_column({column: values[column] for column in rest}) if len(rest) == 2 else None
    if label is None or given:
        raise HintnerError(
            f"{table.at(rows[0][0])}: cannot tell the terms from the labels in "
            f"{listed(rows[0][1])}. Add a header row that names the columns 'term' and 'label'. "
            "For one term a line, save the list as .txt and give it as LABEL=FILE."
        )
    if values[label].count(values[label][0]) == 1 and _repeats(values[label]):
        table.source.notes.count(
            "first rows read as a term although no other row has that label",
            f"{table.at(rows[0][0])}, {listed(rows[0][1])}",
            "If this is a header, name the columns 'term' and 'label'.",
        )
    term = rest[1 - rest.index(label)]
    return _Columns(term, label, ids[0] if filled[2:] else None)


def _label_column(values: dict[int, list[str]]) -> int | None:
    """Labels repeat more than terms do; in a short list, they are the ones in capitals."""
    named = [column for column in values if not any(cell.isdigit() for cell in values[column][:1])]
    named = [column for column in named if not _are_ids(values[column])]
    variety = {column: len(set(cells)) / len(cells) for column, cells in values.items()}
    capitals = [column for column in named if all(cell.isupper() for cell in values[column])]
    least = min(variety, key=variety.__getitem__)
    if least in named and variety[least] < max(variety.values()) and _repeats(values[least]):
        return least
    return capitals[0] if len(capitals) == 1 else None


def _has_column_per_type(rows: list[Row]) -> bool:
    filled = [column for column in _filled(rows) if name_key(rows[0][1][column]) not in NOTE_NAMES]
    names = [rows[0][1][column].strip() for column in filled]
    below = [_values(rows[1:], column) for column in filled]
    if len(filled) < 2 or not any(below) or any(_repeats(cells) for cells in below):
        return False
    if any(not name or re.search(r"\d\d|^\d", name) for name in names):
        return False
    if any(name in cells for name, cells in zip(names, below, strict=True)):
        return False
    if len({(name.isupper(), name.islower()) for name in names}) > 1 and any(
        all(map(str.isupper, cells)) for cells in below if cells
    ):
        return False
    stands_out = any(
        all(map(style, names)) and not any(all(map(style, cells)) for cells in below if cells)
        for style in (str.isupper, lambda cell: cell[0].isupper())
    )
    return stands_out or len(set(map(len, below))) > 1 or len(rows) > 50


def _terms_under_types(table: Table, rows: list[Row]) -> Iterator[Term]:
    table.source.layout.append("a column for each type")
    labels = [label_name(cell) for cell in rows[0][1]]
    remarks = [label for label in labels if name_key(label) in NOTE_NAMES]
    table.note_unused(remarks)
    for number, cells in rows[1:]:
        for label, cell in zip(labels, cells, strict=True):
            if cell.strip() and not label:
                raise HintnerError(
                    f"{table.at(number)}: {shown(cell)} is in a column with no name. "
                    "Write its type at the top."
                )
            if cell.strip() and label not in remarks:
                yield Term(cell.strip(), label)


def _restore_suggestions(table: Table, header: list[str], rows: list[Row]) -> bool:
    """Whether `suggest` wrote this table. If so, keep only its terms and labels, as they were."""
    names = list(map(name_key, header))
    if not set(suggestion_table.COLUMNS) <= set(names):
        return False
    table.source.layout.append("as suggest writes it")
    term, label, *others = map(names.index, suggestion_table.COLUMNS)
    for _, cells in rows:
        for column in (term, label):
            cells[column] = suggestion_table.original_text(cells[column])
        for column in others:
            cells[column] = ""
    return True


def _labelled_terms(
    table: Table,
    rows: list[Row],
    term: int,
    label: int,
    identifier: int | None,
    one_label: bool,
) -> Iterator[Term]:
    cells_seen = {cells[label] for _, cells in rows}
    alone = {label_name(cell) for cell in cells_seen}
    check_label_count(alone, table.name)
    labels_in = {cell: _split_labels(label_name(cell), alone) for cell in cells_seen}
    if one_label:  # It is a model's label, whatever commas are in it.
        labels_in |= {cell: [label_name(cell)] for cell in cells_seen if cell.strip()}
    for number, cells in rows:
        text, labels = cells[term].strip(), labels_in[cells[label]]
        if not text:
            table.source.notes.count("rows with no term left out", table.at(number))
        elif not labels:
            raise HintnerError(
                f"{table.at(number)}: the term {shown(text)} has no label. "
                "Fill in the label on every row."
            )
        else:
            key = None if identifier is None else cells[identifier].strip() or None
            for name in labels:
                yield Term(text, name, key)


def _split_labels(cell: str, alone: set[str]) -> list[str]:
    """Two labels are written "Part,Fault", but "Amino Acid, Peptide, or Protein" is one."""
    parts = [part.strip() for part in re.split("[,;|]", cell) if part.strip()]
    if re.search(r"[,;|]\s", cell) and not (cell.isupper() or alone.issuperset(parts)):
        return [cell]
    return parts


def _describe(table: Table, header: list[str], rows: list[Row], columns: _Columns) -> None:
    if header != ["column 1"]:
        for what, column in zip(("terms", "labels", "ids"), columns, strict=True):
            if column is not None:
                table.source.layout.append(f"{what} in {shown(header[column])}")
    unused = [column for column in _filled(rows) if column not in columns]
    table.note_unused(header[column] or f"column {column + 1}" for column in unused)


def _filled(rows: list[Row]) -> list[int]:
    """The columns that hold anything."""
    width = len(rows[0][1]) if rows else 0
    return [column for column in range(width) if any(cells[column].strip() for _, cells in rows)]


def _values(rows: list[Row], column: int) -> list[str]:
    """The filled cells of a column, or an even sample of them."""
    values = [value for _, cells in rows if (value := cells[column].strip())]
    return values[:: len(values) // _ROWS_TO_JUDGE + 1]


def _repeats(values: Sequence[str]) -> bool:
    """Whether at least half of the cells have a value that occurs more than once."""
    return 2 * sum(count for count in Counter(values).values() if count > 1) >= max(len(values), 1)


def _are_ids(values: Sequence[str]) -> bool:
    return all(re.fullmatch(r"[\w:./#|-]*\d", value[:200]) for value in values)
