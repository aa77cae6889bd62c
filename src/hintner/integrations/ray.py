"""Tagging in Ray Data."""

import os
from typing import Any

from hintner.errors import HintnerError
from hintner.extras import import_extra
from hintner.formats import to_record
from hintner.formats.notes import listed, shown
from hintner.loading import load

_arrow = import_extra("pyarrow", "ray", "Tagging in Ray Data")
# Stated, because Arrow would infer another type for a batch that has no span.
_SPAN = {"start": "int64", "end": "int64", "label": "string", "text": "string", "score": "double"}
_SPANS = _arrow.list_(_arrow.struct({name: _arrow.type_for_alias(t) for name, t in _SPAN.items()}))


class BatchTagger:
    """The class to give to `Dataset.map_batches`. It sets the column `spans`, and keeps the rest.

    Each worker loads the model once, so its folder must have the same path on every machine.
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        *,
        text_column: str = "text",
        min_score: float = 0.0,
        device: str = "auto",
    ) -> None:
        self._tagger = load(model, device=device)
        self._text_column = text_column
        self._min_score = min_score

    def __call__(self, batch: Any) -> Any:
        """The batch as an Arrow table, with each row's spans. A row with no text has none."""
        table = _arrow.table(batch)
        documents = self._tagger.tag_many(self._texts(table), min_score=self._min_score)
        spans = _arrow.array([to_record(document)["spans"] for document in documents], _SPANS)
        others = [name for name in table.column_names if name != "spans"]
        return table.select(others).append_column("spans", spans)

    def _texts(self, table: Any) -> list[str]:
        if self._text_column not in table.column_names:
            raise HintnerError(
                f"There is no column {shown(self._text_column)}, only "
                f"{listed(table.column_names)}. Name the one with the text as text_column."
            )
        return ["" if text is None else text for text in table[self._text_column].to_pylist()]
