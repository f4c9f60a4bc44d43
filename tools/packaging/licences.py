"""The notices that go with what Kiln's packages hold of other people's work."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
APACHE = Path("/usr/share/common-licenses/Apache-2.0")


def _notice(name: str, *files: Path) -> str:
    assert files, f"{name} has no licence file"
    return "\n\n".join([f"{'=' * 100}\n{name}\n{'=' * 100}", *(file.read_text("utf-8", "replace") for file in files)])


def _runtime_notices(target: str) -> list[str]:
    """GCC's own runtime asks for none."""
    if target == "windows-x64":
        return [_notice("MinGW-w64", Path("/usr/share/doc/mingw-w64-common/copyright"))]
    if target != "wasm":
        return []
    emscripten = Path(os.environ["EMSCRIPTEN"])
    return [
        _notice("Emscripten", emscripten / "LICENSE"),
        _notice("musl", emscripten / "system/lib/libc/musl/COPYRIGHT"),
        _notice("LLVM's libc++ and runtimes", emscripten / "system/lib/libcxx/LICENSE.TXT"),
    ]


def _page_notices() -> list[str]:
    modules = ROOT / "adapters/node_modules"
    return [
        _notice("three.js", modules / "three/LICENSE"),
        _notice("Babylon.js", modules / "@babylonjs/core/license.md", modules / "@babylonjs/core/NOTICE.md"),
        _notice("fzstd", modules / "fzstd/LICENSE"),
        _notice("ktx-parse", *(modules / "ktx-parse").glob("LICENSE*")),
        _notice("The Basis Universal transcoder, copyright Binomial LLC", APACHE),
    ]


def third_party(pinned: Path, targets: list[str]) -> bytes:
    """For a package with the programs of these targets, and the pages."""
    notices = [
        "Kiln's programs and pages hold the work of these projects. Its JPEG codec is based in part on the work"
        " of the Independent JPEG Group."
    ]
    for target in targets:
        notices += [
            _notice(each.name, *sorted(each.iterdir())) for each in sorted((pinned / target / "licences").iterdir())
        ]
        notices += _runtime_notices(target)
    return "\n\n".join(dict.fromkeys(notices + _page_notices())).encode()
