"""A real Dask scheduler and workers, all on loopback. KILN_BUILD names the folder of the built programs."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

PACKAGE = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("KILN_BUILD", PACKAGE.parent / "build" / "release"))
FLAGS = ["--size=192", "--samples=64", "--probe-spacing=4", "--sun", "-1,1,0:2", "--directional"]
ENVIRONMENT = os.environ | {
    "KILN_PROGRAM": str(BUILD / "kiln"),
    "KILN_GATHER_FLAGS": "--device cpu --threads 1",
    "PYTHONPATH": str(PACKAGE),
}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    subprocess.run([BUILD / "kiln-demo-scene", folder], check=True)
    return folder / "cloister.glb"


@pytest.fixture(scope="module")
def on_one_machine(scene):
    output = scene.with_name("alone.glb")
    subprocess.run([BUILD / "kiln", "bake", scene, "-o", output, "--device=cpu", *FLAGS], check=True)
    return output.read_bytes()


@pytest.fixture
def start(tmp_path):
    started = []

    def start_module(*arguments, **more):
        command = [sys.executable, "-m", *map(str, arguments)]
        options = {"env": ENVIRONMENT, "cwd": tmp_path, "start_new_session": True, "text": True} | more
        started.append(subprocess.Popen(command, **options))
        return started[-1]

    yield start_module
    for process in started:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_for(find):
    deadline = time.monotonic() + 120
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def is_gathering_round_two(worker):
    with contextlib.suppress(psutil.Error):
        return any("--round=2" in child.cmdline() for child in psutil.Process(worker.pid).children())


def test_three_workers_of_which_one_is_killed_give_the_bytes_of_one_machine(scene, on_one_machine, start, tmp_path):
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    record = tmp_path / "scheduler.json"
    start("distributed.cli.dask_scheduler", *local, "--port=0", f"--scheduler-file={record}")
    address = json.loads(wait_for(lambda: record.exists() and record.read_text()))["address"]
    workers = [
        start("distributed.cli.dask_worker", address, *local, "--nthreads=1", "--no-nanny", f"--local-directory=w{i}")
        for i in range(3)
    ]
    driver = start("kiln_cluster", "bake", scene, "-o", "out.glb", "--scheduler", address, "--shards=7", *FLAGS)

    victim = wait_for(lambda: next(filter(is_gathering_round_two, workers), None))
    os.killpg(victim.pid, signal.SIGKILL)
    assert driver.wait(120) == 0
    assert (tmp_path / "out.glb").read_bytes() == on_one_machine
    assert not list(tmp_path.glob(".kiln-*"))


def test_local_workers_listen_on_loopback_alone(scene, on_one_machine, start, tmp_path):
    driver = start("kiln_cluster", "bake", scene, "-o", "out.glb", "--local=2", *FLAGS, stderr=subprocess.PIPE)
    assert any("round 1: 1 of 6" in line for line in driver.stderr)
    family = [psutil.Process(driver.pid), *psutil.Process(driver.pid).children()]
    hosts = {each.laddr.ip for process in family for each in process.connections() if each.status == "LISTEN"}
    assert hosts == {"127.0.0.1"}
    driver.communicate(timeout=120)
    assert driver.returncode == 0
    assert (tmp_path / "out.glb").read_bytes() == on_one_machine


@pytest.mark.parametrize(
    "flags, worker_flags, status, cause",
    [
        (["--sise=4"], "", 2, "the nearest is '--size'"),
        (FLAGS, "--device gpu:99", 1, "error: kiln: error: cannot bake"),
    ],
)
def test_a_failure_here_or_on_a_worker_gives_its_cause(scene, start, tmp_path, flags, worker_flags, status, cause):
    options = {"env": ENVIRONMENT | {"KILN_GATHER_FLAGS": worker_flags}, "stderr": subprocess.PIPE}
    driver = start("kiln_cluster", "bake", scene, "-o", "out.glb", "--local=1", "--shards=1", *flags, **options)
    assert cause in driver.communicate(timeout=120)[1]
    assert driver.returncode == status
    assert not list(tmp_path.glob("*kiln-job*")) and not (tmp_path / "out.glb").exists()


def test_the_work_is_kept_if_the_output_cannot_be_written(scene, on_one_machine, start, tmp_path):
    (tmp_path / "out.glb").mkdir()
    driver = start("kiln_cluster", "bake", scene, "-o", "out.glb", "--local=2", *FLAGS, stderr=subprocess.PIPE)
    assert "The work is kept" in driver.communicate(timeout=120)[1]
    subprocess.run([BUILD / "kiln", "finish", *tmp_path.glob("kiln-job-*"), "-o", tmp_path / "other.glb"], check=True)
    assert (tmp_path / "other.glb").read_bytes() == on_one_machine
