"""The commands that make and measure a model."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from hintner import checking, evaluation, training
from hintner.cli import options
from hintner.hints.gathering import MAX_WORDS, Sources
from hintner.hints.reporting import in_full
from hintner.progress import log, printable
from hintner.render.scores import scores_table
from hintner.review import journal
from hintner.tagger.folder import check_destination


def train(
    out: options.ModelOut,
    text: options.Text = None,
    terms: options.Terms = None,
    exclude: options.Exclude = None,
    phrases: options.Phrases = None,
    presence: options.Presence = None,
    gold: options.Gold = None,
    partial: options.Partial = None,
    answers: options.Answers = None,
    dev: options.Dev = None,
    method: Annotated[str, Option(metavar="|".join(training.METHODS))] = "auto",
    thorough: Annotated[
        bool, Option("--thorough", help="For auto: train several times over, and average.")
    ] = False,
    encoder: Annotated[
        str,
        Option(
            metavar="NAME|FOLDER|lstm",
            help="A BERT-, RoBERTa- or DistilBERT-like model. lstm needs no download, and serves "
            "partial and partial-rl.",
        ),
    ] = training.DEFAULT_ENCODER,
    vectors: Annotated[
        Path | None, Option(metavar="FILE", help="GloVe or word2vec text, for --encoder lstm.")
    ] = None,
    coverage: options.Coverage = None,
    max_words: options.MaxWords = MAX_WORDS,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    config: options.Config = None,
    no_cache: options.NoCache = False,
    encoding: options.Encoding = None,
    pretokenized: options.Pretokenized = False,
    text_column: options.TextColumn = None,
    blank_means: options.BlankMeans = None,
    tag_names: options.TagNames = None,
) -> None:
    """Train a model on any mix of hints."""
    check_destination(out)
    reading = options.reading_of(encoding, pretokenized, text_column, tag_names, blank_means)
    if not answers and (saved := journal.beside(out)).exists():
        log.warning("The answers in %s are not used. To use them, add --answers %s.", saved, saved)
    tagger = training.train(
        text=text,
        terms=terms,
        exclude=exclude,
        phrases=options.phrases_of(phrases),
        presence=presence,
        gold=gold,
        partial=partial,
        answers=answers,
        dev=dev,
        method=method,
        thorough=thorough,
        encoder=encoder,
        vectors=vectors,
        coverage=options.coverage_of(coverage),
        max_words=max_words,
        seed=seed,
        device=device,
        config=config,
        cache=not no_cache,
        **asdict(reading),
    )
    tagger.save(out)
    page = out / "report" / "index.html"
    log.info("Saved the model in %s. Open %s to see what it learned.", out, page)


def check(
    text: options.Text = None,
    terms: options.Terms = None,
    exclude: options.Exclude = None,
    phrases: options.Phrases = None,
    presence: options.Presence = None,
    gold: options.Gold = None,
    partial: options.Partial = None,
    answers: options.Answers = None,
    dev: options.Dev = None,
    max_words: options.MaxWords = MAX_WORDS,
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    pretokenized: options.Pretokenized = False,
    text_column: options.TextColumn = None,
    blank_means: options.BlankMeans = None,
    tag_names: options.TagNames = None,
) -> None:
    """Say how the hints were read and what looks wrong, without training."""
    reading = options.reading_of(encoding, pretokenized, text_column, tag_names, blank_means)
    mined = options.phrases_of(phrases)
    sources = Sources(text, terms, exclude, presence, gold, partial, mined, answers)
    findings = checking.check(sources, dev, reading, max_words).findings
    typer.echo(json.dumps(asdict(findings), indent=2) if as_json else printable(in_full(findings)))


def evaluate(
    model: Annotated[Path, Argument(metavar="MODEL|PREDICTIONS", help="What is to be scored.")],
    gold: Annotated[Path, Argument(metavar="GOLD", help="Gold spans, or a yes/no table.")],
    as_json: options.Json = False,
    encoding: options.Encoding = None,
    pretokenized: options.Pretokenized = False,
    text_column: options.TextColumn = None,
    blank_means: options.BlankMeans = None,
    tag_names: options.TagNames = None,
) -> None:
    """Score a model, or a file of predictions, against gold."""
    reading = options.reading_of(encoding, pretokenized, text_column, tag_names, blank_means)
    scores = evaluation.evaluate(model, gold, **asdict(reading))
    typer.echo(json.dumps(scores.to_dict(), indent=2) if as_json else scores_table(scores))
