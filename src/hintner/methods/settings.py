"""The settings that `--config` can change: a table for the encoder, and one for each method."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, ValidationError

from hintner.errors import HintnerError


class _Table(BaseModel, frozen=True, extra="forbid"):
    pass


class EncoderSettings(_Table, frozen=True):
    """Which layers are averaged, counting from 1. By default the method chooses."""

    layers: tuple[PositiveInt, ...] | None = Field(default=None, min_length=1)
    precision: Literal["int8", "fp32"] = "int8"


class AttentionSettings(_Table, frozen=True):
    """Patra and Moniz (2019). They give the threshold and the two rates, but no sizes."""

    gru: bool = True
    probability_scaling: bool = True
    threshold: float = Field(default=0.01, gt=0, lt=1)
    stop_words: str | tuple[str, ...] = "en"
    fine_tuned_layers: int = Field(default=0, ge=0, le=3)
    fine_tuning_rate: PositiveFloat = 2e-7
    rate: PositiveFloat = 1e-3
    units: PositiveInt = 64
    key_size: PositiveInt = 300
    dropout: float = Field(default=0.5, ge=0, lt=1)
    epochs: PositiveInt = 20
    patience: PositiveInt = 2


class PartialSettings(_Table, frozen=True):
    """The tagger of `partial` and `partial-rl`. What is None depends on the network.

    The rate falls evenly to nothing, or with `decay` as 1 / (1 + decay × epoch).
    """

    epochs: PositiveInt | None = None
    rate: float | None = Field(default=None, gt=0, le=1)
    batch_words: PositiveInt | None = None
    dropout: float | None = Field(default=None, ge=0, lt=1)
    most_gold_passes: PositiveInt = 4
    optimiser: Literal["adam", "rmsprop", "sgd"] = "adam"
    decay: float | None = Field(default=None, ge=0)


class DenoiseSettings(_Table, frozen=True):
    """The agent of `partial-rl`. A `control` undoes its learning, to show what that was worth."""

    epochs: PositiveInt = 100
    state_words: PositiveInt = 100
    policy_units: PositiveInt = 100
    policy_rate: float = Field(default=0.003, gt=0, le=1)
    policy_noise: float = Field(default=0, ge=0, le=100)
    sizing_share: float = Field(default=0.3, ge=0, lt=1)
    sizing_rate: float = Field(default=0.7, gt=0, le=1)
    initial_share: float = Field(default=0.3, gt=0, lt=1)
    tagger_rate_share: float = Field(default=0.1, gt=0, le=1)
    held_out_share: float = Field(default=0.2, gt=0, le=0.5)
    control: Literal["random-removal", "shuffled-rewards"] | None = None


class LstmSettings(_Table, frozen=True):
    """`--encoder lstm`. What it `reads` depends on the script, and the sizes on that."""

    reads: Literal["words", "characters"] | None = None
    units: PositiveInt | None = None
    character_size: PositiveInt | None = None
    language_model_weight: float = Field(default=1, ge=0, le=100)


class Settings(_Table, frozen=True):
    """All tables."""

    encoder: EncoderSettings = EncoderSettings()
    attention: AttentionSettings = AttentionSettings()
    partial: PartialSettings = PartialSettings()
    partial_rl: DenoiseSettings = Field(default=DenoiseSettings(), alias="partial-rl")
    lstm: LstmSettings = LstmSettings()


def read_settings(config: str | os.PathLike[str] | Mapping[str, Any] | None) -> Settings:
    """The settings in a TOML file or a dictionary."""
    name = "config" if config is None or isinstance(config, Mapping) else os.fspath(config)
    try:
        if config is None or isinstance(config, Mapping):
            return Settings.model_validate(config or {})
        return Settings.model_validate(tomllib.loads(Path(config).read_text("utf-8-sig")))
    except OSError as error:
        raise HintnerError(f"{name}: {error.strerror}. Check the path of --config.") from error
    except ValidationError as error:
        fault = error.errors()[0]
        raise HintnerError(
            f"{name}: {'.'.join(map(str, fault['loc']))} = {fault['input']!r}: {fault['msg']}. "
            "The settings are listed in docs/methods.md."
        ) from error
    except ValueError as error:
        raise HintnerError(f"{name} is not TOML in UTF-8: {error}.") from error
