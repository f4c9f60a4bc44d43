"""Runs the kiln program, on the driver or on a worker."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path


class BakeError(Exception):
    """A step of the bake failed. `status` is kiln's exit status: 1 for bad input, and 2 for wrong usage."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message, status)
        self.message = message
        self.status = status

    def __str__(self) -> str:
        return self.message


def run_kiln(arguments: Sequence[str | Path], *, quiet: bool = False) -> None:
    """Runs the program that KILN_PROGRAM names, or kiln. If `quiet`, what it says is kept for the error."""
    program = os.environ.get("KILN_PROGRAM", "kiln")
    try:
        ended = subprocess.run([program, *arguments], stderr=subprocess.PIPE if quiet else None, check=False)
    except OSError as problem:
        raise BakeError(f"cannot run '{program}': {problem.strerror}. Put it on PATH, or set KILN_PROGRAM") from problem
    if ended.returncode != 0:
        said = (ended.stderr or b"").decode(errors="replace").strip().splitlines()
        reason = said[-1] if said else f"kiln {arguments[0]} ended with status {ended.returncode}"
        raise BakeError(reason, 2 if ended.returncode == 2 else 1)
