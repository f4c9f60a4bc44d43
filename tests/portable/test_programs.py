"""Each packed program does what this machine's own does."""

import hashlib
import http.client
import json
import math
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import PACKAGES

QUICK = ["--device=cpu", "--size=32", "--samples=16", "--probe-spacing=0", "--reflections=0"]
STORED = Path(__file__).parents[1] / "data"


def sunlit(kiln):
    """Emulation is some thirty times slower."""
    size = 80 if kiln.target == "linux-arm64" else 160
    return [
        "--sun=-0.7,0.6,0.3:10",
        "--sky=1",
        "--device=cpu",
        f"--size={size}",
        "--probe-spacing=1",
        "--reflections=0",
    ]


def test_checksums_cover_every_package():
    listed = dict(reversed(line.split("  ")) for line in (PACKAGES / "SHA256SUMS").read_text().splitlines())
    files = [file for file in PACKAGES.iterdir() if file.name != "SHA256SUMS"]
    assert listed == {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def test_a_native_program_needs_only_an_old_system(kiln):
    if kiln.target == "wasm":
        pytest.skip("it is not native")
    headers = subprocess.check_output(["objdump", "-p", kiln.command[-1]], text=True)
    needed = {name.lower().split(".")[0] for name in re.findall(r"(?:NEEDED|DLL Name:) +(\S+)", headers)}
    glibc = {"libc", "libm", "libdl", "libpthread", "librt", "ld-linux-x86-64", "ld-linux-aarch64"}
    assert needed and needed <= glibc | {"kernel32", "msvcrt", "advapi32", "shell32", "ws2_32"}
    assert all(int(minor) <= 17 for minor in re.findall(r"GLIBC_2\.(\d+)", headers))
    assert not re.search("RPATH|RUNPATH", headers)
    assert "Embree" in (kiln.folder / "THIRD-PARTY.txt").read_text()


def test_it_has_simd_traversal(kiln):
    wanted = {"wasm": "WebAssembly SIMD", "linux-arm64": "NEON"}.get(kiln.target, "AVX2")
    assert wanted in kiln("devices")


def test_every_sample_file_reads_as_it_does_here(kiln, own, samples):
    for sample in samples:
        own("bake", sample, "-o", "own.glb", "--sky=1", *QUICK)
        kiln("bake", sample, "-o", "out.glb", "--sky=1", *QUICK)
        # Those rows have the mean colours of textures, and what the geometry decodes to.
        assert kiln("inspect", sample) == own("inspect", sample), sample.name
        if "Page 0" in own("inspect", "own.glb"):
            assert own.lux("out.glb") == pytest.approx(own.lux("own.glb"), rel=0.03, abs=0.01), sample.name


@pytest.mark.parametrize("flags", [[], ["--compress"], ["--gpu-pages=both"], ["--traversal=vendor"]], ids=str)
def test_a_floor_under_an_even_sky_has_pi_lux(kiln, own, samples, flags):
    kiln("bake", samples[0], "-o", "out.glb", "--sky=1", "--export=maps", *QUICK, *flags)
    assert own.lux("out.glb") == kiln.lux("out.glb") == pytest.approx([math.pi] * 3, rel=0.01)
    assert Path("maps/lightmap_0.exr").read_bytes()[:4] == b"v/1\x01"


def test_stored_files_open(kiln, own):
    for file in STORED.glob("format-*.glb"):
        assert kiln.lux(file) == pytest.approx(own.lux(file), rel=1e-4)


def test_a_room_has_the_same_light_and_the_same_bytes_on_any_threads(kiln, own, room):
    own("bake", room, "-o", "own.glb", "--samples=32", *sunlit(kiln))
    for threads in (1, 2):
        kiln("bake", room, "-o", f"{threads}.glb", "--samples=32", f"--threads={threads}", *sunlit(kiln))
    assert Path("1.glb").read_bytes() == Path("2.glb").read_bytes()
    for flags in ([], ["--probes"]):
        assert own.lux("1.glb", *flags) == pytest.approx(own.lux("own.glb", *flags), rel=0.1)


def test_names_in_any_script(kiln, own, samples):
    folder = Path("città 東京 🔥")
    folder.mkdir()
    own("bake", samples[0], "-o", folder / "πάτωμα.gltf", "--sky=2", *QUICK)
    (folder / "ajustés.toml").write_text('sky = 1\noutput = "свет.glb"\n', "utf-8")
    kiln("bake", folder / "πάτωμα.gltf", "--settings", folder / "ajustés.toml", *QUICK)
    assert "свет.glb" in kiln.err
    assert kiln.lux(folder / "свет.glb") == pytest.approx([math.pi] * 3, rel=0.01)


def test_errors_have_their_status_and_lose_nothing(kiln, samples):
    Path("bad.glb").write_text("not a scene")
    Path("out.glb").write_text("older")
    kiln("bake", "bad.glb", "-o", "out.glb", status=1)
    assert "error: bad.glb" in kiln.err
    kiln("bake", "bad.glb", "--qualty=draft", status=2)
    assert "--quality" in kiln.err
    shutil.copy(STORED / "format-2.glb", "in.glb")
    kiln("bake", "in.glb", "-o", "out.glb", "--report=./in.glb", status=1)
    assert Path("out.glb").read_text() == "older"
    assert Path("in.glb").read_bytes() == (STORED / "format-2.glb").read_bytes()
    kiln("view", "in.glb", status=1)
    assert "which this build of Kiln lacks" in kiln.err


def test_a_scene_cannot_reach_out_of_its_folder(kiln):
    Path("scene").mkdir()
    Path("secret.bin").write_text("1234")
    Path("scene/link.bin").symlink_to("../secret.bin")
    # Wine shows a link as a plain file.
    links = ["link.bin"] * (kiln.target != "windows-x64")
    for uri in ("../secret.bin", "..\\secret.bin", "./C:/secret.bin", str(Path("secret.bin").resolve()), *links):
        Path("scene/a.gltf").write_text(
            json.dumps({"asset": {"version": "2.0"}, "buffers": [{"byteLength": 4, "uri": uri}]})
        )
        kiln("inspect", "scene/a.gltf", status=1)
        assert "--confine" in kiln.err, uri


def test_a_replaced_file_stays_private(kiln, samples):
    if kiln.target == "windows-x64":
        pytest.skip("Wine only approximates access lists")
    Path("out.glb").touch(0o600)
    kiln("bake", samples[0], "-o", "out.glb", *QUICK)
    assert Path("out.glb").stat().st_mode & 0o777 == 0o600


def test_ctrl_c_stops_a_bake_and_the_next_resumes_it(kiln, room):
    words = ["bake", room, "--samples=64", *sunlit(kiln)]
    kiln(*words, "-o", "whole.glb")
    bake, checkpoint = kiln.start(*words, "-o", "out.glb", "--threads=1"), Path("out.glb.checkpoint")
    while bake.poll() is None and not (checkpoint.exists() and checkpoint.stat().st_size > 30_000):
        time.sleep(0.01)
    bake.send_signal(signal.SIGINT)
    bake.communicate(timeout=60)
    assert not Path("out.glb").exists()
    kiln(*words, "-o", "out.glb")
    assert "resuming" in kiln.err and not checkpoint.exists()
    assert Path("out.glb").read_bytes() == Path("whole.glb").read_bytes()


def test_a_memory_cap_is_kept_or_refused_by_name(kiln, room):
    words = ["bake", room, "-o", "out.glb", "--device=cpu", "--bounces=0", "--samples=1", "--reflections=0"]
    if kiln.target == "wasm":
        kiln(*words, "--size=8192", status=1)
        assert re.search("needs about .* and has .* here", kiln.err)
        return
    least = re.findall(r"down to (\d+) MiB", kiln("plan", *words[1:], "--size=512"))[0]
    kiln(*words, "--size=512", f"--memory={int(least) + 16}M")
    assert "in tiles" in kiln.err


def test_preview_serves_only_its_own_page(kiln):
    server = kiln.start("preview", STORED / "format-2.glb", "--port=0")
    try:
        port = int(re.findall(r":(\d+)/", server.stdout.readline())[0])

        def get(path, **headers):
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            return response.status, response.getheader("Content-Type"), response.read()[:4]

        assert get("/?view=light") == (200, "text/html", b"<!do")
        assert get("/scene.glb") == (200, "model/gltf-binary", b"glTF")
        assert get("/../kiln")[0] == 404
        assert get("/", Host="elsewhere.example")[0] == 403
        kiln("preview", STORED / "format-2.glb", f"--port={port}", status=1)
        assert "cannot listen" in kiln.err
    finally:
        server.kill()
        server.wait()


def test_it_bakes_and_draws_with_vulkan_or_says_why_not(kiln, own, samples):
    words = ["bake", samples[0], "-o", "out.glb", "--sky=1", *QUICK[1:], "--device=gpu"]
    if kiln.target in ("wasm", "linux-arm64"):  # QEMU's system root has no Vulkan.
        kiln(*words, status=1)
        assert "Vulkan" in kiln.err
        return
    kiln(*words)
    assert own.lux("out.glb") == pytest.approx([math.pi] * 3, rel=0.01)
    kiln("render", "out.glb", "-o", "out.png", "--size=32x32")
    assert Path("out.png").read_bytes()[1:4] == b"PNG"
