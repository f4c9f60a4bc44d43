"""Bakes a file that Kiln has baked again with Cycles, into the same UVs and under the same lighting model.

    blender --background --factory-startup --python-exit-code 1 --python cycles_bake.py -- JOB.json

cycles.cpp writes the job. Each of its bakes leaves rows of float RGB lux, top row first, and its seconds.
"""

import json
import math
import struct
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import mathutils
import numpy

Json = dict[str, Any]

LIGHTMAP_UVS = "lightmap"
MARGIN_TEXELS = 8  # So that a denoiser meets no black round a chart.


def write_plain_scene(job: Json, path: Path) -> list[int | None]:
    """Copies the scene with only its still meshes. Returns each material's lightmap UV set; its name is its index."""
    data = Path(job["scene"]).read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document = json.loads(data[20 : 20 + length])
    kept = set(job["nodes"])
    for index, node in enumerate(document["nodes"]):
        node.pop("extensions", None)
        if index not in kept:
            node.pop("mesh", None)
            node.pop("skin", None)
    document.pop("animations", None)
    uv_sets = []
    for index, material in enumerate(document["materials"]):
        material["name"] = str(index)
        extensions = material.get("extensions", {})
        extensions.pop("KHR_materials_unlit", None)
        uv_sets.append(extensions.get("KILN_lighting", {}).get("texCoord"))
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    rest = data[20 + length :]
    path.write_bytes(struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(rest), len(text), b"JSON") + text + rest)
    return uv_sets


def add_lightmap_uvs(mesh: Any, uv_sets: list[int | None]) -> None:
    """Faces that get no lightmap are put off the page."""
    slots = numpy.empty(len(mesh.polygons), numpy.int32)
    mesh.polygons.foreach_get("material_index", slots)
    uvs = numpy.full((len(slots), 6), -1, numpy.float32)
    for slot, material in enumerate(mesh.materials):
        number = material.name.split(".")[0] if material else ""
        uv_set = uv_sets[int(number)] if number.isdigit() else None
        if uv_set is not None:
            source = numpy.empty_like(uvs)
            mesh.uv_layers[uv_set].data.foreach_get("uv", source.ravel())
            uvs[slots == slot] = source[slots == slot]
    mesh.uv_layers.new(name=LIGHTMAP_UVS, do_init=False).data.foreach_set("uv", uvs.ravel())


def load_as_one_object(job: Json) -> Any:
    """Baking object by object is over ten times slower, which would flatter Kiln."""
    plain = Path(job["scene"]).with_suffix(".plain.glb")
    uv_sets = write_plain_scene(job, plain)
    setattr(numpy, "bool", bool)  # Blender 3.4's importer still uses this.
    bpy.ops.import_scene.gltf(filepath=str(plain))
    meshes = [each for each in bpy.context.scene.objects if each.type == "MESH"]
    bpy.ops.object.select_all(action="DESELECT")
    for each in meshes:
        each.select_set(True)
    bpy.context.view_layer.objects.active = meshes[0]
    bpy.ops.object.make_single_user(object=True, obdata=True)
    bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")
    for each in meshes:
        add_lightmap_uvs(each.data, uv_sets)
    if len(meshes) > 1:
        bpy.ops.object.join()
    joined = meshes[0]
    joined.data.uv_layers.active = joined.data.uv_layers[LIGHTMAP_UVS]
    return joined


def make_diffuse(tree: Any) -> None:
    """Swaps the Principled shader for diffuse reflection and emission, with its alpha."""
    old = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    output = next(node for node in tree.nodes if node.type == "OUTPUT_MATERIAL")

    def carry(name: str, socket: Any) -> None:
        source = old.inputs[name]
        socket.default_value = source.default_value
        if source.is_linked:
            tree.links.new(source.links[0].from_socket, socket)

    def combine(kind: str, first: Any, second: Any) -> Any:
        node = tree.nodes.new(kind)
        tree.links.new(first.outputs[0], node.inputs[len(node.inputs) - 2])
        tree.links.new(second.outputs[0], node.inputs[len(node.inputs) - 1])
        return node

    shader = tree.nodes.new("ShaderNodeBsdfDiffuse")
    carry("Base Color", shader.inputs["Color"])
    if old.inputs["Emission"].is_linked or any(old.inputs["Emission"].default_value[:3]):
        glow = tree.nodes.new("ShaderNodeEmission")
        carry("Emission", glow.inputs["Color"])
        carry("Emission Strength", glow.inputs["Strength"])
        shader = combine("ShaderNodeAddShader", shader, glow)
    if old.inputs["Alpha"].is_linked or old.inputs["Alpha"].default_value < 1:
        shader = combine("ShaderNodeMixShader", tree.nodes.new("ShaderNodeBsdfTransparent"), shader)
        carry("Alpha", shader.inputs[0])
    tree.links.new(shader.outputs[0], output.inputs["Surface"])
    tree.nodes.remove(old)


def z_up(vector: list[float]) -> Any:
    return mathutils.Vector((vector[0], -vector[2], vector[1]))


def add_light(light: Json) -> None:
    lamp = bpy.data.lights.new("light", light["type"])
    peak = max(*light["intensity"], 1e-30)
    lamp.color = [channel / peak for channel in light["intensity"]]
    if lamp.type == "SUN":
        lamp.energy, lamp.angle = peak, math.radians(2 * light["radius"])
    else:
        lamp.energy, lamp.shadow_soft_size = 4 * math.pi * peak, light["radius"]
    if lamp.type == "SPOT":
        lamp.spot_size, lamp.spot_blend = 2 * light["outerCone"], 1 - light["innerCone"] / light["outerCone"]
    holder = bpy.data.objects.new("light", lamp)
    holder.location = z_up(light["position"])
    holder.rotation_euler = z_up(light["direction"]).to_track_quat("-Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(holder)


def set_sky(sky: Json) -> None:
    world = bpy.context.scene.world = bpy.data.worlds.new("sky")
    world.use_nodes = True
    colour = world.node_tree.nodes["Background"].inputs["Color"]
    colour.default_value = (*sky["radiance"], 1)
    if "picture" in sky:
        picture = world.node_tree.nodes.new("ShaderNodeTexEnvironment")
        picture.image = bpy.data.images.load(sky["picture"])
        world.node_tree.links.new(picture.outputs[0], colour)


def set_up(job: Json) -> Any:
    """Returns the image that is baked into."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    joined = load_as_one_object(job)
    page = bpy.data.images.new("page", job["size"], job["size"], float_buffer=True)
    for material in {each for each in joined.data.materials if each}:
        material.use_nodes = True
        make_diffuse(material.node_tree)
        target = material.node_tree.nodes.active = material.node_tree.nodes.new("ShaderNodeTexImage")
        target.image = page
    for light in job["lights"]:
        add_light(light)
    set_sky(job["sky"])

    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.threads_mode, scene.render.threads = "FIXED", job["threads"]
    scene.cycles.use_adaptive_sampling = scene.cycles.use_denoising = False
    scene.cycles.sample_clamp_direct = scene.cycles.sample_clamp_indirect = 0
    scene.cycles.transparent_max_bounces = 64
    return page


def pixels_of(page: Any) -> Any:
    pixels = numpy.empty((*page.size, 4), numpy.float32)
    page.pixels.foreach_get(pixels.ravel())
    return pixels[::-1]


def bake(page: Any, settings: Json) -> None:
    cycles = bpy.context.scene.cycles
    cycles.samples, cycles.seed = settings["samples"], settings["seed"]
    cycles.max_bounces = cycles.diffuse_bounces = settings["bounces"]
    start = time.perf_counter()
    bpy.ops.object.bake(
        type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"}, margin=MARGIN_TEXELS, margin_type="EXTEND", use_clear=True
    )
    seconds = time.perf_counter() - start
    Path(settings["output"]).write_bytes(struct.pack("<d", seconds) + (pixels_of(page)[:, :, :3] * math.pi).tobytes())


def write_covered(page: Any, path: str) -> None:
    """A byte for each texel: 1 where Cycles gathers light."""
    bpy.context.scene.cycles.samples = 1
    page.pixels.foreach_set(numpy.full(len(page.pixels), -1, numpy.float32))
    bpy.ops.object.bake(type="EMIT", margin=0, use_clear=False)
    Path(path).write_bytes((pixels_of(page)[:, :, 0] >= 0).tobytes())


def main() -> None:
    job = json.loads(Path(sys.argv[-1]).read_text())
    page = set_up(job)
    write_covered(page, job["covered"])
    for settings in job["bakes"]:
        bake(page, settings)


if __name__ == "__main__":
    main()
