"""A page to read: each document with its spans marked. It has no script, and loads nothing."""

from collections.abc import Iterable
from pathlib import Path

from hintner.formats.notes import Notes
from hintner.formats.output import open_text
from hintner.text.document import Document
from hintner.text.markup import STYLE, Palette, marked_document

_OPENING = f"""<!DOCTYPE html>
<html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tagged text</title>
<style>
:root {{ color-scheme: light dark; font: 16px system-ui, sans-serif; }}
ol {{ max-width: 58rem; margin: 1rem auto; padding-inline: 3.2rem .5rem; }}
li {{ padding: .6rem 0; border-bottom: 1px solid #8883; }}
li::marker {{ color: GrayText; font-size: .75rem; }}
{STYLE}</style>
<ol>
"""


def write(documents: Iterable[Document], out: Path | None, notes: Notes) -> None:
    """A numbered item for each document."""
    palette = Palette()
    with open_text(out) as stream:
        stream.write(_OPENING)
        for document in documents:
            stream.write(f"<li>{marked_document(document, palette)}</li>\n")
        stream.write("</ol>\n</html>\n")
