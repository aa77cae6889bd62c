"""Hints in, a tagger out."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hintner.assembling import assemble
from hintner.checking import Checked, check
from hintner.encoding.cache import Cache
from hintner.errors import HintnerError
from hintner.evaluation import Reference
from hintner.formats import Reading, Source, Vectors, read_vectors
from hintner.formats.notes import listed
from hintner.hints.evidence import Evidence
from hintner.hints.gathering import MAX_WORDS, Sources
from hintner.hints.reporting import log_in_short
from hintner.hints.settling import without_hints
from hintner.loading import accelerator_for
from hintner.methods.settings import Settings, read_settings
from hintner.scoring import Scores
from hintner.tagger.tagger import Tagger
from hintner.text.document import Span

if TYPE_CHECKING:
    from hintner.methods.record import Record
    from hintner.methods.run import LstmRun, Run, Validation


class _Method(NamedTuple):
    """A method's module, the hints that it takes, and its tables of settings."""

    module: str
    takes: set[str]
    tables: set[str]


DEFAULT_ENCODER = "google-bert/bert-base-uncased"
_LSTM = "lstm"
_SPAN_HINTS = {"text", "terms", "exclude", "gold", "partial"}
_METHODS = {
    "auto": _Method("auto", _SPAN_HINTS | {"presence", "answers", "coverage", "thorough"}, set()),
    "partial": _Method("partial", _SPAN_HINTS | {"phrases"}, {"partial"}),
    "partial-rl": _Method("denoise", _SPAN_HINTS | {"phrases"}, {"partial", "partial_rl"}),
    "attention": _Method("attention", {"presence"}, {"attention"}),
}
METHODS = tuple(_METHODS)


def train(
    *,
    text: Source | None = None,
    terms: Source | None = None,
    exclude: Source | None = None,
    phrases: Source | None = None,
    presence: Source | None = None,
    gold: Source | None = None,
    partial: Source | None = None,
    answers: Source | None = None,
    dev: Source | None = None,
    method: str = "auto",
    thorough: bool = False,
    encoder: str | os.PathLike[str] = DEFAULT_ENCODER,
    vectors: str | os.PathLike[str] | None = None,
    coverage: Mapping[str, float] | None = None,
    max_words: int = MAX_WORDS,
    seed: int = 0,
    device: str = "auto",
    config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    cache: bool = True,
    encoding: str | Sequence[str] = Reading.encoding,
    pretokenized: bool = False,
    text_column: str | None = None,
    blank_means: str | None = None,
    tag_names: Sequence[str] = (),
) -> Tagger:
    """Train a tagger on any mix of hints. Each is a path, a list, a dictionary or a data frame.

    The arguments are the options of `hintner train`. Notes go to the logger "hintner", and a
    mistake in the input raises `HintnerError`.
    """
    plan = Plan(
        method=method,
        thorough=thorough,
        encoder=encoder,
        vectors=vectors,
        coverage=coverage,
        max_words=max_words,
        seed=seed,
        device=device,
        settings=read_settings(config),
        cache=cache,
        reading=Reading(encoding, pretokenized, text_column, blank_means, tag_names),
    )
    sources = Sources(text, terms, exclude, presence, gold, partial, phrases, answers)
    checked = plan.check(sources, dev)
    with plan.start(checked) as (run, record):
        trained = import_module(f"hintner.methods.{_METHODS[method].module}").train(run)
    return assemble(trained, checked, plan.recipe(), record, device)


@dataclass(frozen=True)
class Plan:
    """The options of a run, apart from its hints, and its steps up to the method's own."""

    method: str = "auto"
    thorough: bool = False
    encoder: str | os.PathLike[str] = DEFAULT_ENCODER
    vectors: str | os.PathLike[str] | None = None
    coverage: Mapping[str, float] | None = None
    max_words: int = MAX_WORDS
    seed: int = 0
    device: str = "auto"
    settings: Settings = field(default_factory=Settings)
    cache: bool = True
    reading: Reading = field(default_factory=Reading)

    def check(self, sources: Sources, dev: Source | None, for_audit: bool = False) -> Checked:
        """Read the hints, and refuse what does not go together."""
        method, seed = self.method, self.seed
        if method not in METHODS:
            raise HintnerError(f"--method {method}: no such method. Choose {', '.join(METHODS)}.")
        if not 0 <= seed < 2**63:
            raise HintnerError(f"--seed is {seed}. Give a small whole number, such as 0 or 1.")
        options = {"coverage": self.coverage, "thorough": self.thorough or None}
        _check_method_takes(method, vars(sources) | options)
        _check_encoder(self.encoder == _LSTM, method, self.vectors, self.settings)
        checked = check(sources, dev, self.reading, self.max_words, seed, for_audit)
        log_in_short(checked.findings)
        _check_coverage(self.coverage or {}, checked.hints.labels)
        if method == "attention" and checked.dev is not None and checked.dev.answers is None:
            raise HintnerError("--method attention reads no span. Give a yes/no table as --dev.")
        return checked

    @contextmanager
    def start(self, checked: Checked) -> Iterator[tuple["Run | LstmRun", "Record"]]:
        """What the method is given, and the record that is kept while the run lasts."""
        evidence, settings, vectors = checked.evidence, self.settings, self.vectors
        embeddings = None if vectors is None else _vectors_for(evidence, vectors, self.reading)

        # torch takes seconds to import, which a mistake in the files should not cost.
        from hintner.methods.loop import recording, repeatable
        from hintner.methods.run import LstmRun, Run
        from hintner.networks.pretrained import Pretrained

        accelerator = accelerator_for(self.device)
        with ExitStack() as scratch, repeatable(self.seed), recording() as record:
            judge = None if checked.dev is None else _validation(checked.dev, evidence)
            store, random = Cache(enabled=self.cache), np.random.default_rng(self.seed)
            if self.encoder == _LSTM:
                yield LstmRun(evidence, judge, embeddings, settings, store, random), record
            else:
                pretrained, coverage = Pretrained(os.fspath(self.encoder)), self.coverage or {}
                given = evidence, judge, pretrained, settings, coverage, store, random, scratch
                yield Run(*given, accelerator, self.thorough), record

    def recipe(self) -> dict[str, Any]:
        """What a model records of how it was made."""
        tables = {"lstm" if self.encoder == _LSTM else "encoder", *_METHODS[self.method].tables}
        return {
            "method": self.method,
            "thorough": self.thorough,
            "seed": self.seed,
            "settings": self.settings.model_dump(mode="json", include=tables, by_alias=True),
        }


def _check_method_takes(method: str, options: Mapping[str, object]) -> None:
    """A hint that a method cannot use is refused, so that none is ignored."""
    given = {name for name, value in options.items() if value is not None}
    if unused := sorted(given - _METHODS[method].takes):
        raise HintnerError(
            f"--method {method} cannot use --{unused[0]}. Leave it out, or choose another method."
        )


def _check_encoder(is_lstm: bool, method: str, vectors: object, settings: Settings) -> None:
    if is_lstm and "partial" not in _METHODS[method].tables:
        raise HintnerError(
            f"--method {method} needs a pretrained encoder. With --encoder lstm, choose --method "
            "partial or partial-rl."
        )
    if vectors is not None and not is_lstm:
        raise HintnerError("Only --encoder lstm reads --vectors. Give both, or neither.")
    if (unused := "encoder" if is_lstm else "lstm") in settings.model_fields_set:
        raise HintnerError(
            f"The table [{unused}] of --config does not apply to this --encoder. Leave it out."
        )


def _vectors_for(evidence: Evidence, path: str | os.PathLike[str], reading: Reading) -> Vectors:
    words, _ = evidence.vocabulary
    return read_vectors(path, reading, {*words, *"".join(words)})


def _check_coverage(coverage: Mapping[str, float], labels: Sequence[str]) -> None:
    for label, share in coverage.items():
        if label not in labels or not 0 < share <= 1:
            raise HintnerError(
                f"--coverage {label}={share}: give one of the labels {listed(labels)}, "
                "and a share above 0 and up to 1, such as 0.6."
            )


def _validation(reference: Reference, evidence: Evidence) -> "Validation":
    from hintner.methods.run import Validation

    def judge(found: list[list[Span]]) -> Scores:
        # A gold file says nothing of the labels that it does not use.
        return reference.score([s for s in spans if s.label in reference.labels] for spans in found)

    if not reference.labels & set(evidence.scheme.labels):
        raise HintnerError(
            "--dev has none of the labels of the hints, which are "
            f"{listed(evidence.scheme.labels)}. Give a file that uses the same names."
        )
    words = without_hints(reference.documents, evidence.scheme, reference.answers)
    return Validation(words, judge, reference.documents)
