#!/usr/bin/python3
"""Bakes a generated town as a job, on one shard and on several, to find the share of it that is serial.

This machine stands for each machine of a cluster. So the shards run in turn, and a round takes as long as its slowest.
"""

import argparse
import filecmp
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Cost:
    seconds: float
    peak_bytes: int


def run(command: list[str], log: Path) -> Cost:
    started = time.monotonic()
    with log.open("a") as stream:
        process = subprocess.Popen(command, stdout=stream, stderr=stream)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"kiln {command[1]} failed:\n{log.read_text()[-1000:]}")
    return Cost(time.monotonic() - started, 1024 * usage.ru_maxrss)


def run_job(kiln: str, folder: Path, shards: int, flags: list[str], cap: str) -> dict[str, Cost]:
    job, log = str(folder / "job"), folder / "log"

    def step(*arguments: str) -> Cost:
        return run([kiln, *arguments, cap], log)

    def gather(number: int) -> Cost:
        each = [step("gather", job, f"--round={number}", f"--shard={n}", "--device=cpu") for n in range(shards)]
        return Cost(max(cost.seconds for cost in each), max(cost.peak_bytes for cost in each))

    costs = {
        "prepare": step("prepare", str(folder / "town.glb"), "-o", job, f"--shards={shards}", *flags),
        "round 1": gather(1),
        "merge": step("merge", job),
        "round 2": gather(2),
        "finish": step("finish", job, "-o", str(folder / f"{shards}.glb")),
    }
    shutil.rmtree(job)
    return costs


def print_job(shards: int, costs: dict[str, Cost]) -> None:
    steps = ", ".join(
        f"{name} {cost.seconds:.1f} s ({cost.peak_bytes / 2**30:.2f} GiB)" for name, cost in costs.items()
    )
    print(f"{shards} shard{'s' if shards > 1 else ''}: {steps}", flush=True)


def print_verdict(one: dict[str, Cost], many: dict[str, Cost], shards: int) -> None:
    whole = [sum(cost.seconds for cost in costs.values()) for costs in (one, many)]
    gathering = [costs["round 1"].seconds + costs["round 2"].seconds for costs in (one, many)]
    speed_up = whole[0] / whole[1]
    # Karp and Flatt's measure, which also counts what each shard repeats, such as building the BVH.
    serial = (1 / speed_up - 1 / shards) / (1 - 1 / shards)
    print(f"Speed-up: {speed_up:.2f} in all, and {gathering[0] / gathering[1]:.2f} in the rounds")
    print(f"Serial share: {100 * serial:.0f}%, which predicts {1 / (serial + (1 - serial) / 100):.1f} on 100 machines")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path(__file__).resolve().parents[1] / "build" / "release")
    parser.add_argument("--triangles", type=int, default=10_000_000)
    parser.add_argument("--texels-per-metre", default="5.6", help="the default fills eight pages")
    parser.add_argument("--samples", default="8")
    parser.add_argument("--memory", default="4G")
    parser.add_argument("--shards", type=int, default=8)
    parser.add_argument("--whole", action="store_true", help="also run kiln bake")
    given = parser.parse_args()
    kiln = str(given.programs / "kiln")
    flags = [f"--texels-per-metre={given.texels_per_metre}", f"--samples={given.samples}", "--sky=0.3"]
    cap = f"--memory={given.memory}"

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        triangles = subprocess.check_output(
            [given.programs / "kiln-town-scene", folder / "town.glb", str(given.triangles)]
        )
        print(f"{int(triangles)} triangles, {given.samples} samples", flush=True)
        costs = {}
        for shards in (given.shards, 1):
            costs[shards] = run_job(kiln, folder, shards, flags, cap)
            print_job(shards, costs[shards])
        print((folder / "log").read_text().splitlines()[-1])
        print_verdict(costs[1], costs[given.shards], given.shards)
        outputs = [folder / f"{given.shards}.glb"]
        if given.whole:
            outputs.append(folder / "whole.glb")
            command = [kiln, "bake", str(folder / "town.glb"), "-o", str(outputs[-1]), "--device=cpu", cap, *flags]
            whole = run(command, folder / "log")
            print(f"kiln bake: {whole.seconds:.1f} s ({whole.peak_bytes / 2**30:.2f} GiB)")
        print("Same bytes:", all(filecmp.cmp(folder / "1.glb", other, shallow=False) for other in outputs))


if __name__ == "__main__":
    main()
