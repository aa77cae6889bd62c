"""Compare the term matcher with spaCy's PhraseMatcher on generated terms and text.

    pip install spacy
    python benchmarks/matching_speed.py [--terms N] [--words N]

Each side runs in its own process, and goes from strings to spans without overlaps, so its times
include splitting words. Times are CPU seconds. The exit status is 1 if a floor is missed.
"""

import argparse
import importlib.util
import itertools
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

LABEL = "TERM"
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
VOCABULARY_SIZE = 200_000
FUNCTION_WORDS = 100
MENTION_RATE = 0.03
REPEATS = 3

CountMatches = Callable[[list[str]], int]


class Result(NamedTuple):
    load_seconds: float
    peak_gigabytes: float
    first_words_per_second: float
    best_words_per_second: float
    growth: float
    matches: int


def generate(folder: Path, term_count: int, word_count: int) -> None:
    """Write terms and sentences from one Zipfian vocabulary, so that near misses are common."""
    rng = random.Random(0)
    spellings = (
        "".join(rng.choices(SYLLABLES, k=rng.randint(3, 5))) for _ in range(VOCABULARY_SIZE)
    )
    vocabulary = list(dict.fromkeys(spellings))
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    content = vocabulary[FUNCTION_WORDS:]
    content_weights = [weight - weights[FUNCTION_WORDS - 1] for weight in weights[FUNCTION_WORDS:]]

    def make_term() -> str:
        length = rng.choice([1, 2, 2, 2, 3, 3, 3, 4, 4, 5])
        if length == 1:
            return "".join(rng.choices(SYLLABLES, k=6))
        words = rng.choices(content, cum_weights=content_weights, k=length)
        return " ".join(words).replace(" ", "-", int(rng.random() < 0.1))

    distinct: dict[str, None] = {}
    while len(distinct) < term_count:
        distinct[make_term()] = None
    terms = list(distinct)

    def make_sentence() -> str:
        words = rng.choices(vocabulary, cum_weights=weights, k=rng.randint(8, 30))
        parts = [rng.choice(terms) if rng.random() < MENTION_RATE else word for word in words]
        parts[rng.randrange(len(parts) - 1)] += ","
        return " ".join(parts).capitalize() + "."

    (folder / "terms.txt").write_text("\n".join(terms))
    with (folder / "text.txt").open("w") as file:
        while word_count > 0:
            sentence = make_sentence()
            word_count -= len(sentence.split())
            print(sentence, file=file)


def load_hintner(terms: list[str]) -> tuple[CountMatches, float]:
    from hintner.hints.matching import TermMatcher
    from hintner.text.document import Document
    from hintner.text.terms import Term, TermList

    started = time.process_time()
    matcher = TermMatcher([TermList("terms", [Term(term, LABEL) for term in terms])])

    def count_matches(texts: list[str]) -> int:
        return sum(len(matcher.find(Document(text))) for text in texts)

    return count_matches, time.process_time() - started


def load_spacy(terms: list[str]) -> tuple[CountMatches, float]:
    import spacy
    from spacy.matcher import PhraseMatcher
    from spacy.util import filter_spans

    nlp = spacy.blank("en")
    started = time.process_time()
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    matcher.add(LABEL, nlp.tokenizer.pipe(terms))

    def count_matches(texts: list[str]) -> int:
        documents = nlp.tokenizer.pipe(texts)
        return sum(len(filter_spans(matcher(document, as_spans=True))) for document in documents)

    return count_matches, time.process_time() - started


def measure(load: Callable[[list[str]], tuple[CountMatches, float]], folder: Path) -> Result:
    count_matches, load_seconds = load((folder / "terms.txt").read_text().splitlines())
    sentences = (folder / "text.txt").read_text().splitlines()
    words = sum(len(sentence.split()) for sentence in sentences)

    def seconds_for(texts: list[str]) -> float:
        started = time.process_time()
        count_matches(texts)
        return time.process_time() - started

    # spaCy's tokenizer remembers words, so its later passes over the same text are faster.
    passes = [seconds_for(sentences) for _ in range(REPEATS)]
    peak = peak_gigabytes()
    # One unbroken document shows any cost that grows faster than the text.
    tenth, whole = " ".join(sentences[: len(sentences) // 10]), " ".join(sentences)
    short, long = (min(seconds_for([text]) for _ in range(REPEATS)) for text in (tenth, whole))
    matches = count_matches(sentences)
    return Result(load_seconds, peak, words / passes[0], words / min(passes), long / short, matches)


def peak_gigabytes() -> float:
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e9


def report(ours: Result, theirs: Result) -> bool:
    """Print the figures, and return whether every floor is met."""
    rows = [
        ("Load, seconds", ".1f"),
        ("Peak memory, GB", ".2f"),
        ("Words a second, first pass", ",.0f"),
        ("Words a second, best pass", ",.0f"),
        ("Time for ten times the text", ".1f"),
        ("Matches", ","),
    ]
    print(f"{'':30}{'hintner':>12}{'spaCy':>12}")
    for (title, style), our, their in zip(rows, ours, theirs, strict=True):
        print(f"{title:30}{our:>12{style}}{their:>12{style}}")
    load = theirs.load_seconds / ours.load_seconds
    speed = ours.best_words_per_second / theirs.best_words_per_second
    floors = {
        f"Loads {load:.1f} times as fast (floor 5)": load >= 5,
        f"Peaks at {ours.peak_gigabytes:.2f} GB (limit 1.5)": ours.peak_gigabytes <= 1.5,
        f"Matches {speed:.1f} times as fast in the best pass (floor 1, aim 5)": speed >= 1,
        f"Ten times the text takes {ours.growth:.1f} times as long (limit 15)": ours.growth <= 15,
    }
    print()
    for claim, met in floors.items():
        print(f"{'met' if met else 'MISSED':8}{claim}")
    return all(floors.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--terms", type=int, default=1_000_000, help="how many terms to list")
    parser.add_argument("--words", type=int, default=500_000, help="how many words to search")
    arguments = parser.parse_args()
    if arguments.terms < 1 or arguments.words < 1000:
        parser.error("give at least 1 term and 1000 words")
    if importlib.util.find_spec("spacy") is None:
        parser.error("spaCy is missing: pip install spacy")
    # A child inherits its parent's peak memory, so the data is generated in a child as well.
    with (
        tempfile.TemporaryDirectory() as name,
        ProcessPoolExecutor(1, max_tasks_per_child=1) as pool,
    ):
        folder = Path(name)
        pool.submit(generate, folder, arguments.terms, arguments.words).result()
        ours = pool.submit(measure, load_hintner, folder).result()
        theirs = pool.submit(measure, load_spacy, folder).result()
    print(f"{arguments.terms:,} terms, {arguments.words:,} words\n")
    return 0 if report(ours, theirs) else 1


if __name__ == "__main__":
    sys.exit(main())
