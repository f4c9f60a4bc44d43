"""Renders the same views with Cycles and with Kiln, and gives Kiln's error on glossy pixels.

Run it as ./dev bench-reflections. The error is the mean difference of the displayed channels, where a radiance x times
the exposure is displayed as x / (1 + x). A pixel is glossy if it is metal, or no rougher than --roughest.
"""

import argparse
import base64
import io
import json
import math
import struct
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import mathutils
import numpy
from PIL import Image

sys.path.insert(0, str(Path(__file__).parent))
from cycles_bake import Json, add_light, set_sky, z_up  # noqa: E402

WIDTH, HEIGHT, FOV_DEGREES = 480, 300, 58
View = list[list[float]]


def edit_glb(source: Path, target: Path, edit: Callable[[Json, bytes], None]) -> Path:
    data = source.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document, rest = json.loads(data[20 : 20 + length]), data[20 + length :]
    edit(document, rest[8:])
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    target.write_bytes(
        struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(rest), len(text), b"JSON") + text + rest
    )
    return target


def png_uri(image: Any) -> str:
    png = io.BytesIO()
    image.save(png, "PNG")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


def for_blender(document: Json, buffer: bytes) -> None:
    """Blender 3.4 reads neither WebP nor area lights, so lights become extras of their nodes."""
    for texture in document.get("textures", []):
        if "EXT_texture_webp" in texture.get("extensions", {}):
            texture["source"] = texture.pop("extensions")["EXT_texture_webp"]["source"]
            view = document["bufferViews"][document["images"][texture["source"]]["bufferView"]]
            stored = buffer[view.get("byteOffset", 0) :][: view["byteLength"]]
            document["images"].append({"uri": png_uri(Image.open(io.BytesIO(stored)))})
            texture["source"] = len(document["images"]) - 1
    for node in document["nodes"]:
        for kind, use in node.pop("extensions", {}).items():
            if "light" in use:
                node["extras"] = {"light": json.dumps(document["extensions"][kind]["lights"][use["light"]])}
    document.pop("extensionsRequired", None)


def add_node_light(holder: Any) -> None:
    source = json.loads(holder["light"])
    colour = [channel * source.get("intensity", 1) for channel in source.get("color", [1, 1, 1])]
    # The importer turns a node's axes to Z up, so glTF's -Z is its +Y.
    matrix = holder.matrix_world @ mathutils.Matrix.Rotation(math.pi / 2, 4, "X")
    lamp = bpy.data.lights.new("light", {"point": "POINT", "rect": "AREA"}[source["type"]])
    lamp.color = [channel / max(colour) for channel in colour]
    if lamp.type == "AREA":
        lamp.shape, lamp.size_y = "RECTANGLE", source["size"]
        lamp.size = source["size"] * source["rect"]["aspect"]
        lamp.energy = 4 * max(colour) * lamp.size * lamp.size_y
        matrix = matrix @ mathutils.Matrix.Translation((0, 0, -1e-3))
    else:
        lamp.energy = 4 * math.pi * max(colour)
        lamp.shadow_soft_size = source.get("extras", {}).get("kiln_radius", 0)
    light = bpy.data.objects.new("light", lamp)
    light.matrix_world = matrix
    bpy.context.scene.collection.objects.link(light)


def use_gltf_shading(tree: Any, roughest: float) -> None:
    """Lambert under GGX, and thin glass, in place of the Principled shader's own. Also marks what is glossy."""
    old: Any = next((node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"), None)
    if old is None:
        return

    def given(name: str) -> Any:
        return old.inputs[name].links[0].from_socket if old.inputs[name].is_linked else old.inputs[name].default_value

    def node(kind: str, inputs: dict[Any, Any], **properties: Any) -> Any:
        made = tree.nodes.new("ShaderNode" + kind)
        for name, value in properties.items():
            setattr(made, name, value)
        for name, value in inputs.items():
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, made.inputs[name])
            else:
                made.inputs[name].default_value = value
        return made.outputs[0] if made.outputs else None

    colour, metal, roughness = given("Base Color"), given("Metallic"), given("Roughness")
    shared = {"Roughness": roughness, "Normal": given("Normal")}
    coat = node("BsdfPrincipled", {"Base Color": (0, 0, 0, 1), **shared}, distribution="GGX")
    under = node("MixRGB", {0: 0.04, 1: colour, 2: (0, 0, 0, 1)})
    diffuse = node("BsdfDiffuse", {"Color": under, "Normal": given("Normal")})
    base = node("MixShader", {0: given("Transmission"), 1: diffuse, 2: node("BsdfTransparent", {"Color": under})})
    conductor = node("BsdfPrincipled", {"Base Color": colour, "Metallic": 1, **shared}, distribution="MULTI_GGX")
    surface = node("MixShader", {0: metal, 1: node("AddShader", {0: base, 1: coat}), 2: conductor})
    glow = node("Emission", {"Color": given("Emission"), "Strength": given("Emission Strength")})
    lit = node("AddShader", {0: surface, 1: glow})
    output = next(each for each in tree.nodes if each.type == "OUTPUT_MATERIAL")
    tree.links.new(node("MixShader", {0: given("Alpha"), 1: node("BsdfTransparent", {}), 2: lit}), output.inputs[0])
    smooth = node("Math", {0: roughness, 1: roughest + 1e-3}, operation="LESS_THAN")
    node("OutputAOV", {"Value": node("Math", {0: smooth, 1: metal}, operation="MAXIMUM")}, name="glossy")


def set_up_cycles(scene_file: Path, sun: str, sky: float, samples: int, roughest: float) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    setattr(numpy, "bool", bool)  # Blender 3.4's importer still uses this.
    bpy.ops.import_scene.gltf(filepath=str(scene_file))
    scene = bpy.context.scene
    for material in bpy.data.materials:
        if material.use_nodes:
            use_gltf_shading(material.node_tree, roughest)
    for holder in [each for each in scene.objects if "light" in each]:
        add_node_light(holder)
    *towards, lux = map(float, sun.replace(":", ",").split(","))
    direction = [-value for value in towards]
    add_light({"type": "SUN", "intensity": [lux] * 3, "radius": 0, "position": [0, 0, 0], "direction": direction})
    set_sky({"radiance": [sky] * 3})
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.camera.data.sensor_fit, scene.camera.data.angle_y = "VERTICAL", math.radians(FOV_DEGREES)
    scene.collection.objects.link(scene.camera)
    scene.render.engine, scene.render.image_settings.file_format = "CYCLES", "OPEN_EXR"
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = WIDTH, HEIGHT, 100
    cycles = scene.cycles
    cycles.samples, cycles.max_bounces, cycles.diffuse_bounces, cycles.glossy_bounces = samples // 2, 32, 32, 32
    cycles.use_adaptive_sampling = cycles.use_denoising = False
    cycles.pixel_filter_type, cycles.blur_glossy, cycles.sample_clamp_indirect = "BOX", 1, 3 * max(lux, sky)
    bpy.context.view_layer.aovs.add().name = "glossy"
    bpy.context.view_layer.aovs[0].type = "VALUE"
    scene.use_nodes = True
    nodes = scene.node_tree.nodes
    scene.node_tree.links.new(nodes["Render Layers"].outputs["glossy"], nodes["Composite"].inputs["Alpha"])


def read_exr(path: Path) -> Any:
    image = bpy.data.images.load(str(path))
    image.alpha_mode = "CHANNEL_PACKED"
    return numpy.array(image.pixels, numpy.float32).reshape(HEIGHT, WIDTH, 4)[::-1]


def render_cycles(view: View, seed: int, path: Path) -> Any:
    """Alpha is how glossy a pixel is. A picture that is already there is kept, since they are slow."""
    scene = bpy.context.scene
    scene.camera.location = z_up(view[0])
    scene.camera.rotation_euler = (z_up(view[1]) - z_up(view[0])).to_track_quat("-Z", "Y").to_euler()
    scene.cycles.seed, scene.render.filepath = seed, str(path)
    if not path.exists():
        bpy.ops.render.render(write_still=True)
    return read_exr(path)


def render_kiln(kiln: Path, file: Path, view: View) -> Any:
    eye, target = (",".join(map(str, point)) for point in view)
    flags = [f"--eye={eye}", f"--target={target}", f"--size={WIDTH}x{HEIGHT}", f"--fov={FOV_DEGREES}", "--exposure=1"]
    subprocess.run([kiln, "render", file, "-o", file.with_suffix(".exr"), *flags], check=True, capture_output=True)
    return read_exr(file.with_suffix(".exr"))[:, :, :3]


def mark_probe(position: list[float]) -> Callable[[Json, bytes], None]:
    def edit(document: Json, _: bytes) -> None:
        document["scenes"][document.get("scene", 0)]["nodes"].append(len(document["nodes"]))
        document["nodes"].append({"translation": position, "extras": {"kiln_reflection": [1e5] * 3}})

    return edit


def keep_diffuse(document: Json, _: bytes) -> None:
    """A black occlusion texture takes reflections off a lightmapped surface, and nothing else."""
    reflections = document["extensions"]["KILN_lighting"]["reflections"]
    for holder in (reflections, *reflections["probes"]):
        holder["lights"] = []
    document["images"].append({"uri": png_uri(Image.new("RGB", (1, 1)))})
    document["textures"].append({"source": len(document["images"]) - 1})
    for material in document["materials"]:
        material["occlusionTexture"] = {"index": len(document["textures"]) - 1}
        material.setdefault("extras", {})["kiln_mirror"] = False


def keep_probe(document: Json, _: bytes) -> None:
    """With no other light, every surface shows the probe as it is, as it would an engine's environment map."""
    lighting = document["extensions"]["KILN_lighting"]
    for member in ("probes", "sky", "suns"):
        lighting.pop(member, None)
    for material in document["materials"]:
        material.get("extensions", {}).pop("KILN_lighting", None)
        material.pop("emissiveFactor", None)
        material.setdefault("extras", {})["kiln_mirror"] = False
    for node in document["nodes"]:
        node.pop("extensions", None)


def parse_arguments() -> argparse.Namespace:
    def numbers(text: str) -> list[float]:
        return [float(each) for each in text.split(",")]

    parser = argparse.ArgumentParser(prog="./dev bench-reflections", description=__doc__)
    parser.add_argument("--kiln", type=Path, required=True)
    parser.add_argument("--scene", type=Path, required=True, help="a .glb file")
    parser.add_argument("--out", type=Path, required=True, help="a folder for the bakes and the pictures")
    parser.add_argument("--view", type=lambda text: list(map(numbers, text.split(":"))), action="append", required=True)
    parser.add_argument("--probe", type=numbers, required=True, help="where one probe would be placed by hand")
    parser.add_argument("--older", type=Path, help="another build of kiln to compare")
    parser.add_argument("--sun", default="0.6,0.6,0.5:10")
    parser.add_argument("--sky", type=float, default=1)
    parser.add_argument("--samples", type=int, default=256)
    parser.add_argument("--roughest", type=float, default=0.5)
    return parser.parse_args(sys.argv[sys.argv.index("--") + 1 :])


def main() -> None:
    given = parse_arguments()
    out: Path = given.out.resolve()
    out.mkdir(parents=True, exist_ok=True)

    def bake(kiln: Path, scene: Path, name: str, *flags: str) -> Path:
        if not (out / name).exists():
            light = [f"--sun={given.sun}", f"--sky={given.sky}"]
            subprocess.run([kiln, "bake", scene, "-o", out / name, *light, *flags], check=True)
        return out / name

    # A bake is the simplest way to a file without mesh compression.
    plain = bake(given.kiln, given.scene, "plain.glb", "--keep-triangles", "--samples=1", "--reference")
    set_up_cycles(
        edit_glb(plain, out / "blender.glb", for_blender), given.sun, given.sky, given.samples, given.roughest
    )
    marked = edit_glb(given.scene, out / "marked.glb", mark_probe(given.probe))
    one = bake(given.kiln, marked, "one.glb", "--reflections=1")
    parts = [edit_glb(one, out / f"{keep.__name__}.glb", keep) for keep in (keep_diffuse, keep_probe)]
    ways = {"Kiln": (given.kiln, [bake(given.kiln, given.scene, "kiln.glb")]), "one plain probe": (given.kiln, parts)}
    if given.older:
        ways["older"] = (given.older, [bake(given.older, given.scene, "older.glb")])

    errors: dict[str, list[Any]] = {name: [] for name in [*ways, "Cycles' own noise"]}
    for number, view in enumerate(given.view):
        halves = [render_cycles(view, seed, out / f"cycles_{number}_{seed}.exr") for seed in (0, 1)]
        truth = (halves[0] + halves[1])[:, :, :3] / 2
        exposure = 0.25 / numpy.median(truth[truth > 0])

        def shown(picture: Any) -> Any:
            return 1 - 1 / (1 + exposure * picture[:, :, :3])

        # Blocks of 3 x 3 pixels, so that little of Cycles' noise is left.
        def blocks(picture: Any) -> Any:
            return picture.reshape(HEIGHT // 3, 3, WIDTH // 3, 3, -1).mean(axis=(1, 3))

        glossy = blocks(halves[0])[:, :, 3] > 0.9
        pictures = {name: sum(render_kiln(kiln, file, view) for file in files) for name, (kiln, files) in ways.items()}
        for name, picture in pictures.items():
            errors[name].append(abs(shown(blocks(picture)) - shown(blocks(truth)))[glossy])
        errors["Cycles' own noise"].append(abs(shown(blocks(halves[0])) - shown(blocks(halves[1])))[glossy] / 2)
        row = numpy.hstack([shown(picture) for picture in (truth, *pictures.values())])
        Image.fromarray((255 * row.clip(0, 1) ** (1 / 2.2)).astype("u1")).save(out / f"view_{number}.png")
    for name, parts_of_error in errors.items():
        print(f"error: {name}: {100 * numpy.concatenate(parts_of_error).mean():.2f}% of white")
    print(f"The pictures in {out} show Cycles, {', '.join(ways)}.")


if __name__ == "__main__":
    main()
