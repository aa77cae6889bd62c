"""What to do next, from what the report found."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hintner.formats.notes import counted, listed
from hintner.hints.findings import Findings
from hintner.report.doubts import Doubt
from hintner.report.mentions import Finds
from hintner.report.mistakes import MISSED, SPURIOUS, DevResults

_THIN_COVERAGE = 0.5
_LITTLE_TEXT = 50_000
_REVIEW = "hintner review HINTS --out MODEL"


class Step(NamedTuple):
    """One thing to do, why, and how. `section` is the id of the part of the page that shows why."""

    title: str
    reason: str
    command: str
    section: str = ""


def next_steps(
    findings: Findings,
    finds: Mapping[str, Finds],
    doubts: list[Doubt],
    coverage: Mapping[str, float],
    dev: DevResults | None,
) -> list[Step]:
    """The cheapest and most pressing first."""
    return [*_about_hints(findings, finds, doubts, coverage), _about_quality(dev)]


def _about_hints(
    findings: Findings,
    finds: Mapping[str, Finds],
    doubts: list[Doubt],
    coverage: Mapping[str, float],
) -> Iterator[Step]:
    if unfound := [label for label, each in finds.items() if not each.hinted + each.new]:
        reason = f"The model finds no {listed(unfound, 5)} in its own training text."
        yield Step("Add hints", reason, "hintner check HINTS", "hints")
    if doubts:
        reason = (
            f"{counted(len(doubts), 'term')} may be wrong, such as "
            f"{listed(doubt.term for doubt in doubts[:3])}. Remove or exclude any that are."
        )
        yield Step("Check the doubted terms", reason, "hintner train … --exclude FILE", "doubts")
    has_terms = any(counts.terms for counts in findings.labels.values())
    if any(each.strings for each in finds.values()):
        reason = "Keep the new terms that are right, and train again with them as --terms."
        if thin := [label for label, share in coverage.items() if share < _THIN_COVERAGE]:
            reason = f"The hints seem to miss most mentions of {listed(thin, 5)}. {reason}"
        title = "Grow the term list" if has_terms else "Start a term list"
        yield Step(title, reason, "hintner suggest MODEL --text FILE -o new.csv", "finds")
    if has_terms and findings.words < _LITTLE_TEXT:
        reason = f"A list teaches more in 100,000 words than in these {findings.words:,}."
        yield Step("Add text", reason, "hintner train … --text FILE")


def _about_quality(dev: DevResults | None) -> Step:
    if dev is None:
        reason = "Yes/no questions improve the model, and an audit measures its accuracy."
        return Step("Answer a few questions", reason, _REVIEW)
    if not dev.kinds:
        reason = "The model makes no error on the dev set. Try it on text that it has never met."
        return Step("Test it", reason, "hintner evaluate MODEL GOLD", "dev")
    commonest = dev.kinds[0].name
    reason = f"The commonest error is “{commonest.lower()}”."
    if commonest in (MISSED, SPURIOUS) or not dev.by_spans:
        return Step("Answer a few questions", f"{reason} Yes/no answers help.", _REVIEW, "dev")
    reason += " Only marked spans teach your conventions."
    return Step("Mark some spans", reason, "hintner train … --gold FILE", "dev")
