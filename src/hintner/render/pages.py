"""Whole pages, from plain data and the templates beside this file."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from hintner.text.markup import STYLE, Heat, Mark, Palette, marked_text
from hintner.text.words import encodable


class Excerpt(NamedTuple):
    """A short text, with marks and heat at its own offsets."""

    text: str
    marks: Sequence[Mark] = ()
    heat: Sequence[Heat] = ()


def page(template: str, labels: Iterable[str], **values: Any) -> str:
    """Fill a template. Every value is escaped."""
    import jinja2

    palette = Palette(labels)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hintner.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    as_html = environment.filters["safe"]
    environment.filters |= {
        "hue": palette.hue,
        "marked": lambda each: as_html(marked_text(each.text, each.marks, palette, each.heat)),
        "number": "{:,}".format,
        "percent": lambda share: f"{100 * share:.1f}",
        "figure": lambda value: f"{round(value, 1):,g}" if value >= 10 else f"{value:.2g}",
        "polyline": _polyline,
    }
    return encodable(environment.get_template(template).render(values, marks_style=as_html(STYLE)))


def _polyline(values: Sequence[float], top: float) -> str:
    """SVG points in a square of 100, with 0 at the bottom. One value gives a level line."""
    heights = [100 - 100 * value / (top or 1) for value in values] * (2 if len(values) == 1 else 1)
    step = 100 / (len(heights) - 1)
    return " ".join(f"{step * place:.1f},{height:.1f}" for place, height in enumerate(heights))
