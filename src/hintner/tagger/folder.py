"""The model folder: `model.json`, the files that it names, and `report/`.

A file's name holds the start of its SHA-256. A new model's files can therefore lie beside an old
model's, and replacing `model.json`, which is one atomic step, switches from the one to the other.
"""

import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Discriminator, Field, Tag, ValidationError

from hintner.encoding.encoder import EncoderInfo
from hintner.encoding.lstm import LstmInfo
from hintner.encoding.student import StudentInfo
from hintner.errors import HintnerError
from hintner.tagger.decoders import Decoder
from hintner.text.words import SPLITTER_VERSION

FORMAT_VERSION = 1
_MANIFEST = "model.json"
_REPORT = "report"
_STAGING = ".hintner-unfinished-"
_OWN_FILE = r"^(encoder|head|tokenizer)-[0-9a-f]{16}\.(onnx|json)$"


def _kind_of(encoder: object) -> object:
    """An encoder that names no kind is a transformer."""
    fields = dict(encoder) if isinstance(encoder, dict | BaseModel) else {}
    return fields.get("kind", "transformer")


class Manifest(BaseModel, frozen=True):
    """The content of `model.json`. `training` only records what made the model."""

    format: Literal["hintner"] = "hintner"
    format_version: int = FORMAT_VERSION
    splitter_version: int = SPLITTER_VERSION
    labels: tuple[str, ...]
    excluded: tuple[str, ...] = ()
    follows_abbreviations: bool = False
    files: list[Annotated[str, Field(pattern=_OWN_FILE)]] = []
    encoder: Annotated[
        Annotated[EncoderInfo, Tag("transformer")]
        | Annotated[LstmInfo, Tag("lstm")]
        | Annotated[StudentInfo, Tag("student")],
        Discriminator(_kind_of),
    ]
    training: dict[str, Any] = {}
    decoder: Annotated[Decoder, Field(discriminator="kind")]


class Model(NamedTuple):
    """A manifest, the contents of its files by plain name, and those of the report."""

    manifest: Manifest
    files: Mapping[str, bytes]
    report: Mapping[str, str]


def read(folder: Path) -> Model:
    """Read and verify a model. Its report is left where it is."""
    try:
        manifest = Manifest.model_validate(_read_header(folder))
        files = {}
        for name in manifest.files:
            plain, content = re.sub(r"-\w+", "", name), (folder / name).read_bytes()
            if _stored_name(plain, content) != name:
                raise damaged(folder, f"{name} has changed")
            files[plain] = content
    except OSError as error:
        raise damaged(folder, f"{error.filename}: {error.strerror}") from error
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise damaged(folder, f"{_MANIFEST}, {place}: {fault['msg']}") from error
    return Model(manifest, files, {})


def holds_model(path: Path) -> bool:
    """Whether this is a model folder, or what is left of one."""
    return path.is_dir() and any(
        file.name == _MANIFEST or re.match(_OWN_FILE, file.name) for file in path.iterdir()
    )


def damaged(folder: Path, fault: str) -> HintnerError:
    """The error for a model that cannot be used."""
    return HintnerError(f"The model {folder} is damaged ({fault}). Copy or train it again.")


def check_destination(folder: Path) -> None:
    """Raise unless a model can be saved here with no loss but that of an earlier model."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir():
        raise HintnerError(f"{existing} is not a folder. Choose another place for the model.")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise HintnerError(f"{existing} is not writable. Choose another place for the model.")
    if existing != folder or not (others := sorted(filter(_is_foreign, folder.iterdir()))):
        return
    try:
        _read_header(folder)
    except HintnerError as error:
        raise HintnerError(
            f"{folder} holds {others[0].name} and no model that this hintner can replace. "
            "Choose a new or empty folder for the model."
        ) from error


def check_student_destination(folder: Path) -> None:
    """The same for a student, which replaces only another student, and so never its teacher."""
    check_destination(folder)
    if (folder / _MANIFEST).exists() and _kind_of(_read_header(folder).get("encoder")) != "student":
        raise HintnerError(
            f"{folder} holds a model that is no student, which would be lost. "
            "Give --out a new folder."
        )


def write(model: Model, folder: Path) -> None:
    """Save a model whole, or leave the folder as it was."""
    check_destination(folder)
    files = {_stored_name(name, content): content for name, content in model.files.items()}
    manifest = model.manifest.model_copy(update={"files": list(files)})
    files[_MANIFEST] = manifest.model_dump_json(indent=1).encode()
    replacing = folder.exists()
    staging = (folder if replacing else folder.parent) / f"{_STAGING}{uuid.uuid4().hex}"
    try:
        staging.mkdir(parents=True)
        for name, text in model.report.items():
            _write_durably(staging / _REPORT / name, text.encode())
        for name, content in files.items():
            _write_durably(staging / name, content)
        if replacing:
            _move_in(staging, folder, list(files))
        else:
            staging.rename(folder)
    except OSError as error:
        raise HintnerError(
            f"The model could not be saved in {folder}: {error.strerror}. "
            "Make room, or choose another place."
        ) from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _move_in(staging: Path, folder: Path, names: list[str]) -> None:
    for name in names:
        (staging / name).replace(folder / name)
    stale = [p for p in folder.iterdir() if re.match(_OWN_FILE, p.name) and p.name not in names]
    for path in stale:
        path.unlink()
    # A model that is saved where it was loaded from keeps its report.
    if (stale or (staging / _REPORT).exists()) and os.path.lexists(folder / _REPORT):
        (folder / _REPORT).rename(staging / "earlier-report")
    if (staging / _REPORT).exists():
        (staging / _REPORT).rename(folder / _REPORT)
    for left_by_a_kill in folder.glob(f"{_STAGING}*"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)


def _read_header(folder: Path) -> dict[str, Any]:
    if not (folder / _MANIFEST).is_file():
        fault = f"it has no {_MANIFEST}" if folder.exists() else "it does not exist"
        raise HintnerError(f"{folder} is not a model: {fault}. Give the folder that train wrote.")
    try:
        header: dict[str, Any] = json.loads((folder / _MANIFEST).read_bytes())
        if header["format"] != "hintner":
            raise ValueError(header["format"])
        newer = (
            header["format_version"] > FORMAT_VERSION
            or header["splitter_version"] > SPLITTER_VERSION
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, f"{_MANIFEST} is not hintner's, or is cut short") from error
    if newer:
        raise HintnerError(
            f"The model {folder} is in a newer format (version {header['format_version']}, word "
            f"splitter {header.get('splitter_version')}) than this hintner reads "
            f"({FORMAT_VERSION} and {SPLITTER_VERSION}). Upgrade hintner."
        )
    return header


def _is_foreign(path: Path) -> bool:
    return not (path.name.startswith(_STAGING) or re.match(_OWN_FILE, path.name))


def _stored_name(name: str, content: bytes) -> str:
    return name.replace(".", f"-{hashlib.sha256(content).hexdigest()[:16]}.")


def _write_durably(path: Path, content: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
