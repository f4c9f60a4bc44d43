"""Unpacks each package of KILN_PACKAGES outside the checkout. KILN_BUILD has this machine's own programs."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

PACKAGES, BUILD = Path(os.environ["KILN_PACKAGES"]), Path(os.environ["KILN_BUILD"])

# A shell starts a background job with Ctrl-C ignored, and the programs would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Program:
    def __init__(self, target, command, folder=None, **variables):
        self.target, self.command, self.folder = target, [str(word) for word in command], folder
        self.environment = {**os.environ, "LC_ALL": "C.UTF-8", **variables}

    def start(self, *words):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([*self.command, *map(str, words)], env=self.environment, encoding="utf-8", **pipes)

    def __call__(self, *words, status=0):
        process = self.start(*words)
        self.out, self.err = process.communicate(timeout=600)
        assert process.returncode == status, self.err
        return self.out

    def lux(self, file, *flags):
        return [float(word) for word in self("sample", file, "--at=0,0,0", "--normal=0,1,0", *flags).split()]


@pytest.fixture(scope="session")
def own():
    return Program("own", [BUILD / "kiln"])


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    printed = subprocess.check_output([BUILD / "kiln-sample-files", tmp_path_factory.mktemp("samples")], text=True)
    return [Path(line) for line in printed.splitlines()]


@pytest.fixture(scope="session")
def room(tmp_path_factory):
    path = tmp_path_factory.mktemp("room") / "bathroom.glb"
    subprocess.run([BUILD / "kiln-bathroom-scene", path], check=True)
    return path


@pytest.fixture(scope="session", params=["wasm", "linux-x64", "linux-arm64", "windows-x64"])
def kiln(request, tmp_path_factory):
    target, folder = request.param, tmp_path_factory.mktemp("packagé")
    if target == "wasm":
        (tarball,) = PACKAGES.glob("kiln-bake-[0-9]*.tgz")
        subprocess.run(["npm", "install", "--offline", "--prefix", folder, tarball], check=True)
        yield Program(target, [folder / "node_modules/.bin/kiln"])
        return
    (archive,) = PACKAGES.glob(f"kiln-[0-9]*-{target}.*")
    shutil.unpack_archive(archive, folder)
    (program,) = folder.glob("*/kiln*")
    if target != "windows-x64":
        yield Program(target, [*["qemu-aarch64"] * (target == "linux-arm64"), program], program.parent)
        return
    wine = Program(target, ["wine", program], program.parent, WINEPREFIX=str(folder / "wine"), WINEDEBUG="-all")
    Path(wine.environment["WINEPREFIX"]).mkdir()
    # Wine's own processes outlive the first command, and must not hold its pipes.
    quiet = {"env": wine.environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": True}
    subprocess.run(["wineserver", "--persistent"], **quiet)
    subprocess.run(["wineboot", "--init"], **quiet)
    yield wine
    subprocess.run(["wineserver", "--kill"], **quiet)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
