"""The command that asks questions on a local page."""

import threading
import webbrowser
from contextlib import suppress
from typing import Annotated

from typer import Option

from hintner.cli import options
from hintner.hints.gathering import MAX_WORDS, Sources
from hintner.methods.settings import read_settings
from hintner.progress import log
from hintner.review.opening import open_session
from hintner.training import DEFAULT_ENCODER, Plan
from hintner.web.review import ReviewServer


def review(
    out: options.ModelOut,
    text: options.Text = None,
    terms: options.Terms = None,
    exclude: options.Exclude = None,
    presence: options.Presence = None,
    gold: options.Gold = None,
    partial: options.Partial = None,
    answers: options.Answers = None,
    port: Annotated[int, Option(metavar="P", help="On 127.0.0.1. 0 takes any free one.")] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
    encoder: Annotated[str, Option(metavar="NAME|FOLDER", help="As for train.")] = DEFAULT_ENCODER,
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
    """Train a model, then improve and measure it by answering questions on a local page.

    Answers are saved in MODEL.answers.jsonl, and the same command goes on from them.
    """
    plan = Plan(
        encoder=encoder,
        coverage=options.coverage_of(coverage),
        max_words=max_words,
        seed=seed,
        device=device,
        settings=read_settings(config),
        cache=not no_cache,
        reading=options.reading_of(encoding, pretokenized, text_column, tag_names, blank_means),
    )
    sources = Sources(text, terms, exclude, presence, gold, partial)
    with ReviewServer(port) as server, open_session(plan, sources, out, answers or ()) as session:
        log.info("The page is at %s. Finish there, or press Ctrl+C here.", server.url)
        if not no_browser:
            # A browser that runs in the terminal would never hand it back.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.serve(session)
        session.finish()
    if session.file.exists():
        files = dict.fromkeys([*(answers or ()), session.file])
        flags = " ".join(f"--answers {file}" for file in files)
        log.info("To use your answers with hintner train, add %s.", flags)
