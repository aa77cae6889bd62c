"""What is noted of a run as it goes, for its report."""

from typing import NamedTuple


class Curve(NamedTuple):
    """The `values` of a `measure` over a stage of training. `length` is such as "20 epochs"."""

    title: str
    measure: str
    values: list[float]
    length: str


class Record(NamedTuple):
    """The curves and the warnings of a run, each in order."""

    curves: list[Curve]
    warnings: list[str]
