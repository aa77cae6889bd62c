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

    layers: tuple[PositiveInt, ...] | None = Field(None, min_length=1)
    precision: Literal["int8", "fp32"] = "int8"


class AttentionSettings(_Table, frozen=True):
    """Patra and Moniz (2019). They give the threshold and the two rates, but no sizes."""

    gru: bool = True
    probability_scaling: bool = True
    threshold: float = Field(0.01, gt=0, lt=1)
    stop_words: str | tuple[str, ...] = "en"
    fine_tuned_layers: int = Field(0, ge=0, le=3)
    fine_tuning_rate: PositiveFloat = 2e-7
    rate: PositiveFloat = 1e-3
    units: PositiveInt = 150
    key_size: PositiveInt = 300
    dropout: float = Field(0.5, ge=0, lt=1)
    epochs: PositiveInt = 20
    patience: PositiveInt = 3


class Settings(_Table, frozen=True):
    """All tables."""

    encoder: EncoderSettings = EncoderSettings()
    attention: AttentionSettings = AttentionSettings()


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
