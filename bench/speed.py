#!/usr/bin/python3
"""Times whole bakes, from start to file, and shows how their cost grows with the scene.

Each figure is that of the fastest of a few runs, after one that lets the driver compile its shaders.
"""

import argparse
import json
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SPONZA_LIGHT = ["--sun=-0.2,1,-0.25:10", "--sky=1"]
DAYLIGHT = ["--sun=0.6,0.6,0.5:10", "--sky=1"]
LONG_RUN_SECONDS = 8  # A run that takes longer is not repeated.


@dataclass
class Cost:
    seconds: Json
    rays: int
    probes: int
    peak_bytes: int

    def total(self) -> str:
        return f"{self.seconds['total']:.2f} s, {self.peak_bytes / 2**30:.2f} GiB"

    def stages(self) -> str:
        names = ("prepare", "unwrap", "trace", "filter", "write")
        return f"{self.total()} ({', '.join(f'{name} {self.seconds[name]:.2f}' for name in names)})"

    def rate(self) -> str:
        return f"{self.rays / self.seconds['trace'] / 1e9:.2f} billion rays a second, {self.seconds['total']:.2f} s"


class Baker:
    def __init__(self, program: Path, device: str, runs: int, folder: Path) -> None:
        self.program, self.device, self.runs, self.folder = program, device, runs, folder

    def once(self, scene: Path, *flags: str) -> Cost:
        report = self.folder / "report.json"
        command = ["bake", str(scene), f"--output={self.folder / 'baked.glb'}", f"--report={report}", *flags]
        done = subprocess.run([self.program, *command, f"--device={self.device}"], capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(f"{self.program} failed on {scene}:\n{done.stderr[-1000:]}")
        facts = json.loads(report.read_text())
        return Cost(facts["seconds"], facts["rays"], facts["probes"], facts["peakMemoryBytes"])

    def best(self, scene: Path, *flags: str) -> Cost:
        costs = [self.once(scene, *flags)]
        while len(costs) <= self.runs and costs[-1].seconds["total"] < LONG_RUN_SECONDS:
            costs.append(self.once(scene, *flags))
        return min(costs, key=lambda cost: float(cost.seconds["total"]))


class Scenes:
    """Generates scenes as they are asked for."""

    def __init__(self, programs: Path, folder: Path) -> None:
        self.programs, self.folder = programs, folder

    def generate(self, kind: str, *sizes: int) -> Path:
        path = self.folder / f"{kind}-{'-'.join(map(str, sizes))}.glb"
        subprocess.run([self.programs / f"kiln-{kind}-scene", path, *map(str, sizes)], check=True, capture_output=True)
        return path

    def bathroom(self, lamps: int) -> Path:
        """With more lamps under its ceiling. The lawn gets no lightmap, which keeps the probes indoors."""
        data = self.generate("bathroom").read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        document = json.loads(data[20 : 20 + length])
        next(node for node in document["nodes"] if node.get("name") == "lawn")["extras"] = {"kiln_receive": False}
        lights = document["extensions"]["KHR_lights_punctual"]["lights"]
        for i in range(lamps):
            document["scenes"][0]["nodes"].append(len(document["nodes"]))
            place = [3 * (i * 0.7549 % 1) - 1.5, 2.2, 2.4 * (i * 0.5698 % 1) - 1.2]
            light = {"KHR_lights_punctual": {"light": len(lights)}}
            document["nodes"].append({"translation": place, "extensions": light})
            lights.append({"type": "point", "intensity": 5 / lamps})
        text = json.dumps(document).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + data[20 + length :]
        path = self.folder / f"bathroom-{lamps}-lamps.glb"
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
        return path


Row = tuple[str, Callable[[Baker], str]]


def time_of_probes(baker: Baker, scene: Path) -> str:
    # The page is small, so that the probes' time stands out from the noise of the rest.
    some, none = (baker.best(scene, *DAYLIGHT, "--size=128", f"--probe-spacing={metres}") for metres in (0.47, 0))
    return f"{some.probes} probes add {some.seconds['trace'] - none.seconds['trace']:.3f} s of tracing"


def rows_of_bakes(given: argparse.Namespace, scenes: Scenes) -> Iterator[Row]:
    for size in given.sizes if given.sponza else []:
        yield f"Sponza, --size {size}", lambda b: b.best(given.sponza, *SPONZA_LIGHT, f"--size={size}").stages()
    for room in given.rooms:
        yield f"{room.stem}, default", lambda b: b.best(room, *DAYLIGHT).rate()
    bathroom, forest = scenes.bathroom(0), scenes.generate("forest", 10_000)
    yield "Probes in a bathroom", lambda b: time_of_probes(b, bathroom)
    if given.sponza:
        reference = ["--size=1024", "--reference", "--bounces=4", "--samples=1024"]
        yield "Sponza, --reference", lambda b: b.best(given.sponza, *SPONZA_LIGHT, *reference).rate()
    yield "10,000 trees", lambda b: b.best(forest, *DAYLIGHT).stages()


def print_growth(baker: Baker, scenes: Scenes) -> None:
    def compare(name: str, bake: Callable[[int], Cost]) -> None:
        small, large = bake(0), bake(1)
        time, memory = large.seconds["total"] / small.seconds["total"], large.peak_bytes / small.peak_bytes
        print(f"| {name} | {small.total()} | {large.total()} | {time:.1f} | {memory:.1f} |", flush=True)

    def forest(trees: int, sides: int, flag: str) -> Cost:
        return baker.best(scenes.generate("forest", trees, sides), *DAYLIGHT, flag)

    print("\n| Ten times the | Before | After | Times the time | Times the memory |\n|---|---|---|---|---|")
    compare("Texels", lambda k: baker.best(scenes.bathroom(0), *DAYLIGHT, f"--size={(810, 2560)[k]}"))
    compare("Triangles of one mesh", lambda k: forest(1, (316, 1000)[k], "--size=1024"))
    compare("Instances", lambda k: forest((1000, 10_000)[k], 48, "--texels-per-metre=2"))
    compare("Lights", lambda k: baker.best(scenes.bathroom((1000, 10_000)[k]), "--size=1024"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path(__file__).resolve().parents[1] / "build" / "release")
    parser.add_argument("--beside", type=Path, help="another build of kiln, to measure in the same run")
    parser.add_argument("--sponza", type=Path, help="without it, its rows are left out")
    parser.add_argument("--sizes", type=int, nargs="*", default=[2048, 4096, 8192], help="of Sponza's page")
    parser.add_argument(
        "--rooms", type=Path, nargs="*", default=[], help="levels to give the rate of a default bake for"
    )
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--only", choices=["bakes", "growth"])
    given = parser.parse_args()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scenes = Scenes(given.programs, folder)
        programs = [given.programs / "kiln", *([given.beside] if given.beside else [])]
        bakers = [Baker(program, given.device, given.runs, folder) for program in programs]
        subprocess.run([programs[0], "devices"], check=True)
        if given.only != "growth":
            print(f"\n| Bake | {' | '.join(map(str, programs))} |\n|---{'|---' * len(programs)}|")
            for title, measure in rows_of_bakes(given, scenes):
                print(f"| {title} | {' | '.join(map(measure, bakers))} |", flush=True)
        if given.only != "bakes":
            print_growth(bakers[0], scenes)


if __name__ == "__main__":
    main()
