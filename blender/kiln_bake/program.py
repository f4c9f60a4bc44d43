"""Runs `kiln`. Its output goes to files, which are read now and then, since Blender is not safe with threads."""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

LONGEST_EVENT = 256


class KilnError(Exception):
    """Its text is for the user."""


def find_program(chosen: str) -> str:
    if chosen:
        if not shutil.which(chosen):
            raise KilnError(f"'{chosen}' is not a program: choose kiln in the add-on's preferences")
        return chosen
    system = {"win32": "windows"}.get(sys.platform, sys.platform)
    machine = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(platform.machine().lower(), "other")
    for bundled in (Path(__file__).parent / "programs" / f"{system}-{machine}").glob("kiln*"):
        # Blender unpacks a zip without its permissions.
        if not os.access(bundled, os.X_OK):
            bundled.chmod(0o755)
        return str(bundled)
    found = shutil.which("kiln")
    if not found:
        raise KilnError("Kiln is not installed: install its npm package, and choose kiln in the add-on's preferences")
    return found


class Run:
    """One run of the program."""

    running: "set[Run]" = set()

    def __init__(self, program: str, words: list[str]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="kiln-")
        self._output, self._errors = Path(self._folder.name, "output"), Path(self._folder.name, "errors")
        # npm's kiln needs the node beside it, and a Blender that is started by a click lacks the shell's PATH.
        path = os.environ.get("PATH", os.defpath) + os.pathsep + str(Path(program).absolute().parent)
        with self._output.open("wb") as output, self._errors.open("wb") as errors:
            self._process = subprocess.Popen(
                [program, *words],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                env={**os.environ, "PATH": path},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        Run.running.add(self)

    def is_running(self) -> bool:
        return self._process.poll() is None

    def printed(self) -> list[str]:
        """The whole lines of standard output so far."""
        return self._output.read_text("utf-8").split("\n")[:-1]

    def progress(self) -> dict[str, Any]:
        with self._output.open("rb") as output:
            output.seek(max(0, self._output.stat().st_size - LONGEST_EVENT * 2))
            lines = output.read().split(b"\n")[:-1]
        return dict(json.loads(lines[-1])) if lines else {"stage": "reading", "fraction": 0}

    def finish(self) -> list[str]:
        """Waits for the end. Returns the warnings, or raises a KilnError."""
        status = self._process.wait()
        said = [line.removeprefix("kiln: ") for line in self._errors.read_text("utf-8", "replace").splitlines()]
        self.stop()
        if status != 0:
            raise KilnError(said[-1].removeprefix("error: ") if said else f"Kiln stopped with status {status}")
        return [line.removeprefix("warning: ") for line in said if line.startswith("warning: ")]

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()
        self._folder.cleanup()
        Run.running.discard(self)


def stop_all() -> None:
    for run in list(Run.running):
        run.stop()
