"""The command that tags over HTTP."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hintner.cli import options
from hintner.web import serving


def serve(
    model: Annotated[Path, Argument(metavar="MODEL", help="The folder that train wrote.")],
    host: Annotated[
        str, Option(metavar="H", help="The address to listen on. 0.0.0.0 admits other machines.")
    ] = serving.HOST,
    port: Annotated[int, Option(metavar="P", help="0 takes any free port.")] = serving.PORT,
    device: options.Device = "auto",
) -> None:
    """Tag texts that are sent to POST /tag."""
    serving.serve(model, host, port, device)
