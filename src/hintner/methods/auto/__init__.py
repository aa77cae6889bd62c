"""`--method auto`: any mix of hints, with no dev set needed. docs/methods.md explains it."""

import numpy as np

from hintner.arrays import Bools
from hintner.hints.evidence import YES
from hintner.methods.auto import gold, presence
from hintner.methods.auto.beliefs import Beliefs
from hintner.methods.auto.correcting import correct
from hintner.methods.auto.coverage import Coverage
from hintner.methods.auto.learned import Learned, hand_over
from hintner.methods.auto.likeness import Likeness
from hintner.methods.auto.names import with_whole_names
from hintner.methods.auto.strays import without_strays
from hintner.methods.auto.teacher import Lesson, Teacher
from hintner.methods.run import Run, Trained, thirds_of
from hintner.methods.vectors import WordVectors
from hintner.progress import log

# Rounds on weak hints are short. A network learns what the mentions have in common before it
# learns which of them the list lacks.
_ROUND = Lesson(passes=0.7, fewest=150, most=600)
_LAST_ROUND = Lesson(passes=3.5, fewest=400, most=2500)
_GOLD = Lesson(passes=8, fewest=300, most=4000, gold_only=True)
_BACK_TO_GOLD = Lesson(passes=8, fewest=40, most=4000, rate=1e-3, gold_only=True)
_THOROUGH_MODELS = 3


def train(run: Run) -> Trained:
    """Train a CRF on frozen vectors."""
    return hand_over(run, correct(run, learn(run)))


def learn(run: Run) -> Learned:
    """Encode the text, and teach one network, or several if the run is thorough."""
    encoder = run.encoder(thirds_of(run.pretrained.depth))
    vectors = run.encode(encoder, run.evidence)
    dev_vectors = None if run.dev is None else run.encode(encoder, run.dev.evidence)
    models = []
    for number in range(_THOROUGH_MODELS if run.thorough else 1):
        if run.thorough:
            log.info("Network %d of %d.", number + 1, _THOROUGH_MODELS)
        teacher = Teacher(run, vectors, dev_vectors)
        coverage = teach(run, vectors, teacher)
        models.append(teacher.best)
    return Learned(encoder, vectors, dev_vectors, models, coverage)


def teach(run: Run, vectors: WordVectors, teacher: Teacher) -> Coverage | None:
    """Gold first, then the weak hints, then the model's own spans, and gold again after each."""
    evidence = run.evidence
    has_gold = evidence.in_gold.any()
    if has_gold:
        teacher.teach("Gold", evidence.allowed, _GOLD)
    if evidence.gold.all() and evidence.in_gold.all() and not len(evidence.matches):
        return None
    lattice, coverage = _teach_weak_hints(run, vectors, teacher)
    if has_gold:
        teacher.teach("Back to gold", lattice, _BACK_TO_GOLD, afresh=False)
    own = Beliefs.of_gold(evidence).adding(teacher.spans(lattice))
    lattice = own.with_abbreviations().lattice()
    teacher.teach("Last round", lattice, _LAST_ROUND)
    if has_gold:
        teacher.teach("Finishing on gold", lattice, _BACK_TO_GOLD, afresh=False)
    return coverage


def _teach_weak_hints(
    run: Run, vectors: WordVectors, teacher: Teacher
) -> tuple[Bools, Coverage | None]:
    """Returns the last lattice, and the coverage of the matches if there are any."""
    evidence = run.evidence
    likeness = Likeness(evidence, vectors)
    beliefs, filling = Beliefs.of_matches(evidence), np.empty((0, 3), dtype=np.int64)
    if evidence.in_gold.any():
        beliefs, filling = gold.check(beliefs, teacher)
    beliefs = without_strays(beliefs, likeness)
    beliefs = with_whole_names(beliefs.with_abbreviations(), likeness)
    matched = beliefs.words()
    beliefs = beliefs.adding(filling)
    if (evidence.answers == YES).any():
        beliefs = presence.with_guesses(beliefs, vectors, likeness, run.random)
    lattice = beliefs.lattice()
    teacher.teach("Round 1", lattice, _ROUND)
    if not matched.any():
        return lattice, None
    coverage = Coverage(evidence, likeness, matched, run.coverage)
    for title, afresh in (("Round 2", True), ("Round 3", False)):
        lattice = beliefs.allowing(coverage.missed(teacher.probabilities())).lattice()
        teacher.teach(title, lattice, _ROUND, afresh=afresh)
    return lattice, coverage
