import numpy as np
import pytest
import torch
import transformers

import hintner
from hintner import Document
from hintner.encoding.student import StudentEncoder, spell
from hintner.encoding.subwords import open_tokenizer
from hintner.methods.loop import repeatable
from hintner.networks.student import INFO, Student, Text, _Around, subword_table
from hintner.tagger.reading import StudentReader
from hintner.text.layout import Layouts


@pytest.mark.parametrize("texts", [["Aspirin"], ["She took (ibuprofen).", "No", "中文 x " * 300]])
def test_the_graphs_compute_what_the_network_does(tiny_bert, texts):
    definition = (tiny_bert / "tokenizer.json").read_text()
    tokenizer = open_tokenizer(definition)
    layout = Layouts(list(map(Document, texts))).whole
    lengths = np.diff(layout.passages)
    spelled = spell(layout.words(), tokenizer, INFO.buckets)
    passages = np.arange(len(lengths)).repeat(lengths)
    with repeatable(0), torch.no_grad():
        student = Student(torch.randn(tokenizer.get_vocab_size(), 8), tags=9).eval()
        student.space.normal_()
        student.hashed.normal_()
        expected = student(Text(spelled, np.arange(len(layout)), layout.spaced(), passages))
        encoder = StudentEncoder(INFO, student.export_encoder(), definition)
        (passage,) = StudentReader(encoder, student.export_head()).read(layout)
    np.testing.assert_allclose(passage.outputs["scores"], expected, atol=0.05 * expected.std())


@pytest.mark.parametrize("distance", [1, 2, 8])
def test_the_gradient_of_gathering_neighbours_is_the_numerical_one(distance):
    rows = torch.arange(12, dtype=torch.float64).view(6, 2).requires_grad_()
    passages = np.array([0, 0, 0, 1, 2, 2])
    assert torch.autograd.gradcheck(lambda rows: _Around.apply(rows, passages, distance), rows)


def test_the_table_is_read_from_the_teachers_graph(crf_model, tiny_bert):
    table = subword_table(hintner.load(crf_model)._model.files["encoder.onnx"])
    weights = transformers.AutoModel.from_pretrained(tiny_bert).get_input_embeddings().weight
    assert table.shape == weights.shape
    assert torch.cosine_similarity(table, weights).median() > 0.9
