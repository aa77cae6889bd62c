"""The factory behind `nlp.add_pipe("hintner")`.

spaCy imports this for every pipeline on a machine that has hintner, so it imports little itself.
"""

from typing import Any

from hintner.extras import import_extra

_spacy = import_extra("spacy", "spacy", "The spaCy component")


def make_component(nlp: Any, name: str, model: str, min_score: float, device: str) -> Any:
    """The component for a model folder."""
    from hintner.integrations.spacy_component import Component

    return Component(name, model, min_score, device)


_spacy.Language.factory(
    "hintner",
    default_config={"min_score": 0.0, "device": "auto"},
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
    func=make_component,
)
