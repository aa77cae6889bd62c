import itertools

import numpy as np
import pytest

from hintner.crf import TagScheme
from hintner.tagger.decoders import AttentionDecoder, CrfDecoder, Passage, TagDecoder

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


def tagged(tags, breaks=(), may_start=None, certainty=0.92):
    """The spans of words whose likeliest tags are these, each with O as the next likeliest."""
    names = ["O", *(f"{role}-{label}" for label in SCHEME.labels for role in "BIES")]
    best = [names.index(tag) for tag in tags.split()]
    probabilities = np.full((len(best), SCHEME.size), 1e-9)
    probabilities[:, 0] = 1 - np.array(certainty)
    probabilities[range(len(best)), best] = certainty
    may_start = np.array(may_start or [1] * len(best), bool)
    outputs = {"scores": np.float32(np.log(probabilities))}
    passage = Passage(tags.split(), may_start, outputs, np.array(breaks, np.int64))
    spans, probabilities = TagDecoder().decode(passage, SCHEME)
    return spans.tolist(), probabilities


def test_a_students_span_is_as_probable_as_its_least_probable_tag():
    spans, probabilities = tagged("B-ORG I-ORG E-ORG S-PER", certainty=[0.9, 0.6, 0.8, 0.7])
    assert spans == [[0, 3, ORG], [3, 4, PER]]
    assert probabilities == pytest.approx([0.6, 0.7])


@pytest.mark.parametrize("tags", ["O O", "B-ORG O", "B-ORG I-ORG", "I-PER E-PER", "B-ORG E-PER"])
def test_tags_that_make_no_whole_span_give_none(tags):
    assert tagged(tags)[0] == []


def test_a_students_span_crosses_no_break_and_cuts_no_token():
    assert tagged("B-ORG E-ORG B-PER E-PER", breaks=[1])[0] == [[2, 4, PER]]
    assert tagged("S-ORG O S-PER", may_start=[1, 0, 1])[0] == [[2, 3, PER]]
