import itertools

import numpy as np
import pytest

from hintner.crf import TagScheme
from hintner.tagger.decoders import AttentionDecoder, CrfDecoder, Passage

SCHEME = TagScheme(("ORG", "PER"))
ORG, PER = range(2)


def attended(text, attention, presence=(0.9, 0.9), may_start=None, **settings):
    """The spans of words with this attention of ORG and of PER, and their probabilities."""
    words = text.split()
    settings = {"threshold": 0.1, "scale_by_presence": True, "stop_words": ("of",)} | settings
    outputs = {"presence": np.float32(presence), "attention": np.float32(attention).T}
    passage = Passage(words, np.array(may_start or [1] * len(words), bool), outputs)
    spans, probabilities = AttentionDecoder(**settings).decode(passage, SCHEME)
    return spans.tolist(), probabilities


def test_runs_of_one_label_are_joined_and_scored_by_its_presence():
    attention = [[0.5, 0.4, 0, 0, 0.1], [0, 0, 0.6, 0, 0.4]]
    spans, probabilities = attended("Acme Corp Ann met Bo", attention, (0.9, 0.7))
    assert spans == [[0, 2, ORG], [2, 3, PER], [4, 5, PER]]
    assert probabilities == pytest.approx([0.9, 0.7, 0.7])


@pytest.mark.parametrize("scaling", [True, False])
def test_a_label_needs_a_presence_above_a_half(scaling):
    spans, _ = attended("Acme Ann", [[1, 0], [0, 1]], (0.5, 0.51), scale_by_presence=scaling)
    assert spans == [[1, 2, PER]]


@pytest.mark.parametrize(("scaling", "spans"), [(True, [[0, 1, PER]]), (False, [[0, 2, ORG]])])
def test_scaling_by_presence_decides_both_the_label_and_the_threshold(scaling, spans):
    attention = [[0.6, 0.15], [0.5, 0]]
    assert attended("Ford won", attention, (0.6, 1), scale_by_presence=scaling)[0] == spans


def test_attention_must_pass_the_threshold():
    assert attended("a b", [[0.25, 0.75], [0, 0]], (1, 1), threshold=0.25)[0] == [[1, 2, ORG]]
    assert attended("a b", [[0.25, 0.75], [0, 0]], (1, 1), threshold=0.8)[0] == []


def test_stop_words_in_any_case_and_punctuation_part_a_run():
    spans, _ = attended("Bank OF England , Leeds", [[0.2] * 5, [0] * 5])
    assert spans == [[0, 1, ORG], [2, 3, ORG], [4, 5, ORG]]


def test_a_token_of_several_words_gets_their_attention_together_and_stays_whole():
    attention = [[0.06, 0.06, 0.06, 0.06], [0] * 4]
    assert attended("Coca - Cola rose", attention, may_start=[1, 0, 0, 1])[0] == [[0, 3, ORG]]


@pytest.mark.parametrize("may_start", [[True, True, True], [True, False, True]])
def test_the_crf_decodes_and_explains_as_the_enumeration_of_its_paths_does(may_start):
    random = np.random.default_rng(1)
    scores, weights = np.float32(2 * random.normal(size=(3, 9))), random.normal(size=(10, 10))
    paths = []
    for path in itertools.product(range(9), repeat=3):
        steps = list(itertools.pairwise([9, *path, 9]))
        if all(SCHEME.legal[step] for step in steps):
            spans = SCHEME.spans(np.array(path)).tolist()
            if all([*may_start, True][edge] for span in spans for edge in span[:2]):
                score = scores[range(3), path].sum() + sum(weights[step] for step in steps)
                paths.append((np.exp(score), spans))

    def probability(holds):
        return sum(w for w, spans in paths if any(map(holds, spans))) / sum(w for w, _ in paths)

    decoder = CrfDecoder(transitions=weights.tolist())
    passage = Passage(["a", "b", "c"], np.array(may_start), {"scores": scores})
    spans, probabilities = decoder.decode(passage, SCHEME)
    assert spans.tolist() == max(paths)[1] != []
    assert probabilities == pytest.approx([probability(s.__eq__) for s in spans.tolist()], abs=1e-4)
    presence, attention = decoder.explain(passage, SCHEME)
    for word, label in itertools.product(range(3), range(2)):
        inside = probability(lambda s, w=word, x=label: s[0] <= w < s[1] and s[2] == x)
        assert attention[word, label] == pytest.approx(inside, abs=1e-4)
        assert presence[label] == pytest.approx(probability(lambda s, x=label: s[2] == x), abs=1e-4)
