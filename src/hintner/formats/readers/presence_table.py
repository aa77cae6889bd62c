"""A yes/no table: a column for each type, or one column that lists the types present."""

import re
from collections.abc import Iterator

from hintner.errors import HintnerError
from hintner.formats.delimited import Row
from hintner.formats.files import InputFile
from hintner.formats.labels import check_label_count, label_name
from hintner.formats.notes import listed, shown
from hintner.formats.readers.records import records_of
from hintner.formats.sources import Input
from hintner.formats.tables import (
    NOTE_NAMES,
    Table,
    file_tables,
    find_column,
    name_key,
    record_table,
    take_text_header,
    text_names,
)
from hintner.text.answers import AnsweredRow, PresenceTable
from hintner.text.document import Document
from hintner.text.words import normalise

_YES = (
    "1",
    "yes",
    "y",
    "true",
    "t",
    "x",
    "✓",
    "✔",
    "√",
    "ja",
    "oui",
    "sí",
    "wahr",
    "vrai",
    "是",
    "有",
)
_NO = ("0", "no", "n", "false", "f", "nein", "non", "falsch", "faux", "否", "无")
_UNSURE = ("?", "na", "n/a", "#n/a", "nan", "null", "unknown")
_VALUES: dict[str, bool | None] = {
    **dict.fromkeys(_YES, True),
    **dict.fromkeys(_NO, False),
    **dict.fromkeys(_UNSURE),
}
_SEPARATOR = re.compile(r"[,;#|\n，；、]")
_LIST_NAMES = ("labels", "label", "types", "type", "tags", "entities", "categories", "标签", "类别")
_NEVER_TYPES = (
    *("", "id", "index", "unnamed0", "row", "line", "no", "nr", "number", "docid", "sentenceid"),
    *("编号", "序号", *NOTE_NAMES),
)


def read_presence(file: InputFile) -> Iterator[PresenceTable]:
    """The answers in each table of a CSV, TSV or workbook."""
    names = text_names(file)
    for table in file_tables(file, lambda cell: name_key(cell) in names):
        yield _answers(table)


def read_presence_records(source: Input) -> Iterator[PresenceTable]:
    """The answers in records, which have the table's columns as their fields."""
    yield _answers(record_table(source, map(_flatten, records_of(source))))


def _flatten(item: tuple[str, object]) -> tuple[str, object]:
    """{"text": …, "labels": {"DRUG": true}} has its answers one level down."""
    place, record = item
    if isinstance(record, dict):
        for key in ("labels", "answers", "cats"):
            if isinstance(record.get(key), dict):
                return place, {**record, key: None, **record[key]}
    return item


def _answers(table: Table) -> PresenceTable:
    header, text_column = take_text_header(table)
    rows = []
    for row in table.rows(header):
        if row[1][text_column].strip():
            rows.append(row)
        else:
            table.source.notes.count("rows with no text left out", table.at(row[0]))
    if not rows:
        raise HintnerError(f"{table.name}: there are no rows under the header. Add the texts.")
    others = [column for column in range(len(header)) if column != text_column]
    used = [column for column in others if _is_type(table, header[column], rows, column)]
    # Beside columns of answers, a "type" or "tags" is more likely a fact about the text.
    listing = find_column(header, _LIST_NAMES[:2] if used else _LIST_NAMES)
    if listing is not None and _lists_types([cells[listing] for _, cells in rows]):
        used = [listing]
        labels, answers = _from_lists(table, rows, listing)
    else:
        labels, answers = _from_columns(table, rows, header, used)
    if not labels:
        raise HintnerError(
            f"{table.name}: none of {listed(header)} holds yes/no answers. Add a column for each "
            "type, with 1 or 0 on each row, or a column 'labels' that lists the types present."
        )
    check_label_count(labels, table.name)
    unused = [column for column in others if column not in used]
    table.note_unused(
        header[column] or f"column {column + 1}"
        for column in unused
        if header[column] or any(cells[column].strip() for _, cells in rows)
    )
    _note_one_sided(table, labels, answers)
    answered = []
    for (number, cells), given in zip(rows, answers, strict=True):
        fields = {header[column]: cells[column] for column in unused if header[column]}
        document = Document(cells[text_column], fields=fields, origin=table.at(number))
        answered.append(AnsweredRow(document, given))
    return PresenceTable(table.name, labels, answered)


def _value(cell: str) -> str:
    """The cell as a key of `_VALUES`: "1.0", "1,00" and "1.00E+00" are "1"."""
    if cell in _VALUES:
        return cell
    return re.sub(r"^([01])([.,]0+)?(e[+-]?0+)?$", r"\1", normalise(cell).strip().casefold())


def _is_type(table: Table, name: str, rows: list[Row], column: int) -> bool:
    """Any real share of answers makes a type, so that a slip in it is an error."""
    values = [value for _, cells in rows if (value := _value(cells[column]))]
    if name_key(name) in _NEVER_TYPES:
        return False
    if not values:
        return table.source.reading.blank_means == "no"
    if len(values) > 2 and len(set(values)) == len(values) and all(map(str.isdigit, values)):
        return False
    answers = sum(_VALUES.get(value) is not None for value in values)
    return answers > 0 and (10 * answers >= len(values) or len(set(values)) <= 5)


def _from_columns(
    table: Table, rows: list[Row], header: list[str], columns: list[int]
) -> tuple[tuple[str, ...], list[dict[str, bool]]]:
    labels = tuple(label_name(header[column]) for column in columns)
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise HintnerError(f"{table.name}: two columns are named {shown(twice[0])}. Merge them.")
    meanings = {**_VALUES, "": False if table.source.reading.blank_means == "no" else None}
    answers: list[dict[str, bool]] = []
    for number, cells in rows:
        answers.append({})
        for label, column in zip(labels, columns, strict=True):
            if (value := _value(cells[column])) not in meanings:
                raise HintnerError(
                    f"{table.at(number)}, column {shown(label)}: {shown(cells[column])} is not an "
                    "answer. Write yes, y, true, x or 1; or no, n, false or 0. A blank means "
                    "unknown. If the column is not a type, name it 'notes'."
                )
            if (answer := meanings[value]) is not None:
                answers[-1][label] = answer
    return labels, answers


def _lists_types(cells: list[str]) -> bool:
    values = [value for cell in cells if (value := _value(cell))]
    return 2 * sum(value in _VALUES for value in values) < len(values)


def _from_lists(
    table: Table, rows: list[Row], column: int
) -> tuple[tuple[str, ...], list[dict[str, bool]]]:
    """A filled cell is a complete list, so the types that it omits are no."""
    present: list[list[str] | None] = []
    for number, cells in rows:
        cell = cells[column].strip()
        if re.search(r"\[\s*[\[{]|^\{.*:", cell[:1000]):
            raise HintnerError(
                f"{table.at(number)}: {shown(cell)} is not a list of types. "
                "Give files of spans as --gold or --partial."
            )
        names = (label_name(part).strip("'\"") for part in _SEPARATOR.split(cell.strip("[]{}")))
        if _value(cell) in _UNSURE or (not cell and table.source.reading.blank_means != "no"):
            present.append(None)
        else:
            present.append([name for name in names if name.lower() not in ("", "none", "-", "o")])
    labels = tuple(dict.fromkeys(name for names in present for name in names or ()))
    check_label_count(labels, table.name)
    return labels, [
        {} if names is None else {label: label in names for label in labels} for names in present
    ]


def _note_one_sided(table: Table, labels: tuple[str, ...], answers: list[dict[str, bool]]) -> None:
    for label in labels:
        given = {row.get(label) for row in answers}
        if True not in given:
            advice = "This table cannot teach what they look like."
            table.source.notes.count("types that are never yes", shown(label), advice)
        elif False not in given:
            advice = "A blank is unknown; to read it as no, add --blank-means no."
            table.source.notes.count(
                "types without a single no", shown(label), advice if None in given else ""
            )
