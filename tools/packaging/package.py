"""Packs what `./dev package` has built.

    package.py PINNED OUTPUT TARGET...
"""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from licences import ROOT, third_party

ADAPTERS = ROOT / "adapters"
PREVIEW = ADAPTERS / "preview/dist"
VERSION = re.findall(r"project\(kiln VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]


def program_of(target: str) -> Path:
    return ROOT / "build" / target / ("kiln.exe" if target.startswith("windows") else "kiln")


class Packer:
    def __init__(self, pinned: Path, output: Path) -> None:
        self.pinned, self.output = pinned, output

    @contextmanager
    def folder(self, name: str, targets: list[str]) -> Iterator[Path]:
        """A new folder, with the licences for the programs of those targets."""
        with tempfile.TemporaryDirectory() as parent:
            folder = Path(parent, name)
            folder.mkdir()
            shutil.copy(ROOT / "LICENSE", folder)
            (folder / "THIRD-PARTY.txt").write_bytes(third_party(self.pinned, targets))
            yield folder

    def archive(self, folder: Path, name: str, kind: str) -> None:
        shutil.make_archive(str(self.output / name), kind, folder.parent, folder.name, owner="root", group="root")

    def npm_pack(self, folder: Path) -> None:
        version = json.loads((folder / "package.json").read_text())["version"]
        assert version == VERSION, f"{folder.name} is at {version}, and Kiln at {VERSION}"
        words = ["npm", "pack", "--ignore-scripts", "--loglevel=error", "--pack-destination", str(self.output)]
        subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    def native(self, target: str) -> None:
        """An archive, and the same as a package that kiln-bake takes in place of WebAssembly."""
        system, cpu = target.replace("windows", "win32").split("-")
        with self.folder(f"kiln-{VERSION}-{target}", [target]) as folder:
            shutil.copy(program_of(target), folder)
            shutil.copytree(PREVIEW, folder / "preview-page")
            self.archive(folder, folder.name, "zip" if system == "win32" else "gztar")
            manifest = {
                "name": f"kiln-bake-{system}-{cpu}",
                "version": VERSION,
                "description": f"Kiln's native program for {target}, which kiln-bake runs if it is installed",
                "license": "MIT",
                "os": [system],
                "cpu": [cpu],
                **({"libc": ["glibc"]} if system == "linux" else {}),
            }
            (folder / "package.json").write_text(json.dumps(manifest, indent=2))
            self.npm_pack(folder)

    def webassembly(self) -> None:
        with self.folder("kiln-bake", ["wasm"]) as folder:
            for name in ("package.json", "README.md"):
                shutil.copy(ADAPTERS / "bake" / name, folder)
            for name in ("dist", "wasm"):
                shutil.copytree(ADAPTERS / "bake" / name, folder / name)
            shutil.copytree(PREVIEW, folder / "wasm/preview-page")
            self.npm_pack(folder)
        with self.folder(f"kiln-page-{VERSION}", ["wasm"]) as folder:
            shutil.copytree(ADAPTERS / "bake-page/dist", folder, dirs_exist_ok=True)
            self.archive(folder, folder.name, "zip")

    def blender(self, targets: list[str]) -> None:
        with self.folder("kiln_bake", targets) as folder:
            shutil.copytree(
                ROOT / "blender/kiln_bake", folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__")
            )
            assert f'\nversion = "{VERSION}"' in (folder / "blender_manifest.toml").read_text()
            for target in targets:
                (folder / "programs" / target).mkdir(parents=True)
                shutil.copy(program_of(target), folder / "programs" / target)
            if targets:
                shutil.copytree(PREVIEW, folder / "programs/share/kiln/preview")
            self.archive(folder, f"kiln-blender-{VERSION}", "zip")

    def checksums(self) -> None:
        files = sorted(self.output.iterdir())
        lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files]
        (self.output / "SHA256SUMS").write_text("".join(lines))


def main(pinned: str, output: str, *targets: str) -> None:
    packer = Packer(Path(pinned), Path(output).resolve())
    shutil.rmtree(packer.output, ignore_errors=True)
    packer.output.mkdir(parents=True)
    natives = [target for target in targets if target != "wasm"]
    for target in natives:
        packer.native(target)
    if "wasm" in targets:
        packer.webassembly()
    packer.blender(natives)
    for adapter in ("three", "babylon", "gltf-transform"):
        packer.npm_pack(ADAPTERS / adapter)
    packer.checksums()


if __name__ == "__main__":
    main(*sys.argv[1:])
