"""A toy corpus, and encoders with random weights that are small enough to train on in tests."""

import csv
import json
import random
import re
import string

from hintner import Document, Span

MENTIONS = {
    "DRUG": [
        *("aspirin", "ibuprofen", "metformin", "warfarin", "codeine", "insulin"),
        *("folic acid", "cod liver oil"),
    ],
    "SYMPTOM": [
        *("fever", "nausea", "headache", "cough", "dizziness", "rash"),
        *("chest pain", "loss of appetite"),
    ],
}
LABELS = tuple(MENTIONS)
TEMPLATES = [
    "She took {DRUG} for her {SYMPTOM}.",
    "After the {SYMPTOM} began, he was given {DRUG}.",
    "The doctor prescribed {DRUG} this morning.",
    "He stopped {DRUG} and started {DRUG} last week.",
    "The patient complained of {SYMPTOM} at night.",
    "We saw {SYMPTOM} and {SYMPTOM} on the second day.",
    "The patient was seen by the doctor this morning.",
    "She took the bus, and he started work last week.",
    "We saw her at night on the second day after the work began.",
    "He complained of the bus and was given her seat.",
]
# The tokenizers lack these words, and so cut them into several subwords.
RARE_WORDS = {"ibuprofen", "dizziness"}


def documents(count=200, seed=0):
    """Distinct sentences with their gold spans."""
    draws = random.Random(seed)
    return [_sentence(draws, room) for room in draws.sample(range(1000), count)]


def records(count=200, seed=0):
    """The same as the records of a JSON Lines file."""
    return [
        {
            "text": document.text,
            "spans": [{"start": s.start, "end": s.end, "label": s.label} for s in document.spans],
        }
        for document in documents(count, seed)
    ]


def texts(count=200, seed=0):
    return [document.text for document in documents(count, seed)]


def terms(left_out=0):
    """The mentions by label, without the first `left_out` of each."""
    return {label: mentions[left_out:] for label, mentions in MENTIONS.items()}


def answers(count=200, seed=0):
    """The rows of a yes/no table."""
    return [
        {"text": document.text}
        | {label: "yes" if label in {s.label for s in document.spans} else "no" for label in LABELS}
        for document in documents(count, seed)
    ]


def write_corpus(folder, count=200, seed=0):
    """Write raw.txt, terms.tsv, gold.jsonl and answers.csv, and test.jsonl from another seed."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {
        "raw.txt": texts(count, seed),
        "terms.tsv": [f"{term}\t{label}" for label, found in terms().items() for term in found],
        "gold.jsonl": map(json.dumps, records(count, seed)),
        "test.jsonl": map(json.dumps, records(60, seed + 1)),
    }
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    with (folder / "answers.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["text", *LABELS])
        writer.writeheader()
        writer.writerows(answers(count, seed))
    return folder


def write_encoder(folder, kind, layers=3, width=64, positions=128, **settings):
    """Save a "bert", "roberta", "distilbert" or "electra" model as `save_pretrained` does."""
    import torch
    import transformers

    tokenizer = _byte_pairs() if kind == "roberta" else _word_pieces()
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(tokenizer),
        num_hidden_layers=layers,
        hidden_size=width,
        num_attention_heads=4,
        max_position_embeddings=positions,
        pad_token_id=tokenizer.pad_token_id,
        initializer_range=0.4 / width**0.5,
        **{"hidden_dim" if kind == "distilbert" else "intermediate_size": 2 * width},
        **settings,
    )
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        model = transformers.AutoModel.from_config(config)
        # Biases start at zero and norms at one, which would hide a graph that leaves them out.
        for weights in model.parameters():
            if weights.ndim == 1:
                weights += 0.05 * torch.randn_like(weights)
        # As in a trained encoder, a vector says more of its word than of its place.
        model.embeddings.word_embeddings.weight *= 4
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def _sentence(draws, room):
    text, spans = "", []
    for piece in re.split(r"[{}]", draws.choice(TEMPLATES)[:-1]):
        if piece in MENTIONS:
            label, piece = piece, draws.choice(MENTIONS[piece])
            spans.append(Span(len(text), len(text) + len(piece), label, piece))
        text += piece
    return Document(f"{text} in room {room}.", spans)


def _words():
    text = " ".join([*TEMPLATES, *MENTIONS["DRUG"], *MENTIONS["SYMPTOM"], "in room"])
    return sorted(set(re.findall("[a-z]+", text.lower())) - RARE_WORDS)


def _numbered(tokens):
    return {token: number for number, token in enumerate(dict.fromkeys(tokens))}


def _word_pieces():
    from transformers import BertTokenizer

    letters = string.ascii_lowercase + string.digits
    pieces = [*letters, *string.punctuation, *(f"##{letter}" for letter in letters)]
    pieces += [*_words(), "ibu", "##profen", "dizz", "##iness"]
    return BertTokenizer(vocab=_numbered(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *pieces]))


def _byte_pairs():
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import RobertaTokenizer

    spaced = [f"Ġ{word}" for word in [*_words(), "ibupro", "dizzin"]]
    merges = list(dict.fromkeys((w[:end], w[end]) for w in spaced for end in range(1, len(w))))
    pieces = [*sorted(ByteLevel.alphabet()), *map("".join, merges)]
    vocabulary = _numbered(["<s>", "<pad>", "</s>", "<unk>", "<mask>", *pieces])
    return RobertaTokenizer(vocab=vocabulary, merges=merges)
