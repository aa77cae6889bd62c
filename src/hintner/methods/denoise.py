"""`--method partial-rl`: Algorithms 1 and 2 of Nooralahzadeh et al. (2019). An agent removes the
distant sentences whose matches seem false, and a partial CRF is trained afresh on the rest.
"""

from dataclasses import replace

import numpy as np

from hintner.arrays import Bools
from hintner.errors import HintnerError
from hintner.formats.notes import listed
from hintner.hints.distant import DistantSet, distant_set
from hintner.hints.evidence import Evidence
from hintner.methods.denoise_agent import Agent, states_of
from hintner.methods.denoise_report import Outcome, removed_sentences, report_of
from hintner.methods.denoise_reward import Yardstick, yardstick_of
from hintner.methods.loop import record_curve, repeatable
from hintner.methods.partial_training import Trainer
from hintner.methods.resuming import Notebook, fingerprint, resumable
from hintner.methods.run import LstmRun, Run, Trained
from hintner.progress import log

_NEARLY_ALL = 0.9
_NOTABLE_LOSS = 0.01


def train(run: Run | LstmRun) -> Trained:
    """Pre-train, denoise, and train again."""
    distant = distant_set(run.evidence)
    if not len(distant):
        raise HintnerError(
            "--method partial-rl has nothing to denoise: no sentence outside the gold has a match. "
            "Give --text and --terms, or choose --method partial."
        )
    trainer = Trainer(run, distant)
    yardstick = yardstick_of(trainer)
    log.info("The agent is rewarded by the change in %s.", yardstick.name)
    outcome = _denoise(trainer, yardstick)
    control, random = run.settings.partial_rl.control, np.random.default_rng(trainer.seed)
    if control == "shuffled-rewards":
        rewards = random.permutation([reward for _, _, reward in outcome.epochs[1:]])
        outcome = _denoise(trainer, yardstick, rewards.tolist())
    removed = outcome.removed
    if control == "random-removal":
        removed = random.permutation(removed)
    _announce(removed)
    removed = _sparing_labels_without_gold(run.evidence, distant, removed)
    learner = trainer.fit("Training afresh", distant.words_of(removed))
    if run.dev is not None:
        _warn_if_worse(before=outcome.epochs[0][1], after=learner.f1_on(run.dev))
    sentences = list(removed_sentences(run.evidence, distant, removed, outcome.chances))
    report = report_of(outcome, sentences, yardstick.name)
    return replace(trainer.finish(learner), report=report, removed=sentences)


def _denoise(trainer: Trainer, yardstick: Yardstick, rewards: list[float] | None = None) -> Outcome:
    """Algorithm 2. Any `rewards`, one for each epoch, replace those that the agent earns."""
    settings, distant = trainer.run.settings.partial_rl, trainer.distant
    if not yardstick.is_gold:
        # Agreement with a list cannot show that the list is bad, so the share would only drift.
        settings = settings.model_copy(update={"sizing_share": 0})
    learner = trainer.fit("Pre-training", yardstick.held_out)
    optimiser = trainer.optimiser(learner, settings.tagger_rate_share * trainer.recipe.rate)
    width = states_of(trainer, learner, settings.state_words).shape[1]
    with repeatable(trainer.seed):
        agent = Agent(len(distant), width, settings)
    history = Notebook(epochs=[(0, yardstick.measure(learner), 0.0)])
    key = fingerprint(trainer.key, settings.model_dump(exclude={"control"}), rewards)
    parts = learner, optimiser, agent.policy, agent.optimiser, agent.memory, history
    for epoch, advance in resumable("Denoising", trainer.run.cache, key, settings.epochs, *parts):
        random = np.random.default_rng([trainer.seed, trainer.recipe.epochs + epoch])
        agent.act(states_of(trainer, learner, settings.state_words), random)
        left_out = yardstick.held_out | distant.words_of(agent.removed)
        trainer.teach(learner, optimiser, left_out, random, advance)
        score = yardstick.measure(learner)
        reward = score - history["epochs"][-1][1] if rewards is None else rewards[epoch - 1]
        agent.learn(reward)
        history["epochs"].append((int(agent.removed.sum()), score, reward))
    counts, scores, _ = zip(*history["epochs"][1:], strict=True)
    record_curve("Denoising", "sentences removed", counts)
    record_curve("Denoising", yardstick.name, [100 * score for score in scores])
    return Outcome(agent.removed, agent.memory["chances"].numpy(), history["epochs"])


def _announce(removed: Bools) -> None:
    total = f"{len(removed):,}"
    if removed.mean() > _NEARLY_ALL:
        count = "all" if removed.all() else f"{removed.sum():,} of the"
        log.warning(
            "The agent removed %s %s distant sentences, so the model learns little from the term "
            "list. Check the list, or try --method auto.",
            count,
            total,
        )
    elif not removed.any():
        log.warning(
            "The agent removed none of the %s distant sentences, so this is --method partial.",
            total,
        )
    else:
        log.info("The agent removed %s of the %s distant sentences.", f"{removed.sum():,}", total)


def _warn_if_worse(before: float, after: float) -> None:
    if before - after > _NOTABLE_LOSS:
        log.warning(
            "Denoising lowered F1 on --dev from %.1f to %.1f. --method partial gives the better "
            "model here.",
            100 * before,
            100 * after,
        )


def _sparing_labels_without_gold(evidence: Evidence, distant: DistantSet, removed: Bools) -> Bools:
    """Keep enough sentences to show a label with no gold both what it is and what it is not."""
    names = np.array(evidence.scheme.labels)
    without_gold = evidence.match_labels.any(axis=0) & ~evidence.in_gold
    if without_gold.any() and removed.mean() > _NEARLY_ALL:
        labels = listed(names[without_gold].tolist())
        log.warning("They are kept after all: only they teach %s.", labels)
        return np.zeros_like(removed)
    gone = distant.words_of(removed)[evidence.matches[:, 0]]  # [matches]
    lost = evidence.match_labels[gone].sum(0) > _NEARLY_ALL * evidence.match_labels.sum(0)
    lost &= without_gold
    if lost.any():
        labels = listed(names[lost].tolist())
        log.warning("The sentences with %s are kept after all: few others have a mention.", labels)
    needed = evidence.matches[gone & evidence.match_labels[:, lost].any(axis=1), 0]
    spared = removed.copy()
    spared[distant.firsts.searchsorted(needed, "right") - 1] = False
    return spared
