"""The default method."""

from hintner.methods.crf_model import CrfModel
from hintner.methods.loop import fit, shuffled
from hintner.methods.run import Run, Trained


def train(run: Run) -> Trained:
    """Unmatched words are outside."""
    evidence = run.evidence
    encoder = run.encoder((4, 6, 8))
    vectors = run.encode(encoder, evidence)
    allowed = evidence.allowed.copy()
    allowed[~evidence.gold, 1:] = False
    evidence.scheme.mark(allowed, evidence.matches, evidence.match_labels)
    model = CrfModel(evidence.scheme, vectors)
    batches = shuffled(evidence.sequences, 512, run.random)
    fit("Training", model, batches, lambda batch: model.loss(vectors, batch, allowed), 300, 3e-3)
    spans = model.spans(model.scores(vectors, evidence), evidence, evidence.on_token_edges)
    return Trained(encoder, model.head.export(), model.decoder(), spans)
