"""`--method partial`: NER+PA of Nooralahzadeh et al. (2019), "Reinforcement-based denoising of
distantly supervised NER with partial annotation". The CRF sums over every path that a match allows.
"""

import numpy as np

from hintner.hints.distant import distant_set
from hintner.methods.partial_training import Trainer
from hintner.methods.run import LstmRun, Run, Trained


def train(run: Run | LstmRun) -> Trained:
    """Train on the gold, and on every sentence with a match."""
    trainer = Trainer(run, distant_set(run.evidence))
    return trainer.finish(trainer.fit("Training", np.zeros(len(run.evidence), dtype=bool)))
