#!/usr/bin/python3
"""Times default bakes by the npm package's WebAssembly, and by a native program on the CPU."""

import argparse
import os
import tempfile
from pathlib import Path

from speed import Baker


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("native", type=Path, help="a native kiln")
    parser.add_argument("packaged", type=Path, help="node_modules/.bin/kiln, where kiln-bake is installed")
    parser.add_argument("scenes", type=Path, nargs="+")
    given = parser.parse_args()
    os.environ["KILN_PROGRAM"] = "wasm"
    with tempfile.TemporaryDirectory() as folder:
        for scene in given.scenes:
            native, wasm = (Baker(each, "cpu", 1, Path(folder)).once(scene) for each in (given.native, given.packaged))
            ratio = wasm.seconds["total"] / native.seconds["total"]
            print(f"{scene.name}: native {native.total()}; WebAssembly {wasm.total()}; {ratio:.2f} times", flush=True)


if __name__ == "__main__":
    main()
