"""Blender's world as Kiln's sky. All but a plain colour is rendered by Cycles, so any nodes will do."""

import math
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Optional

import bpy

USUAL_WIDTH, MOST_WIDTH = 1024, 4096


def _plain_colour(world: Optional[bpy.types.World]) -> Optional[list[float]]:
    if not world or not (world.node_tree and getattr(world, "use_nodes", True)):
        return list(world.color) if world else [0, 0, 0]
    output = world.node_tree.get_output_node("CYCLES")
    if not output or not output.inputs["Surface"].is_linked:
        return [0, 0, 0]
    node = output.inputs["Surface"].links[0].from_node
    if node.type != "BACKGROUND" or node.mute or any(each.is_linked for each in node.inputs):
        return None
    return [channel * node.inputs["Strength"].default_value for channel in node.inputs["Color"].default_value[:3]]


def _show_what_lights(tree: bpy.types.NodeTree) -> None:
    """Many worlds show the camera one thing and light the scene with another."""
    for link in [each for each in tree.links if each.from_node.type == "LIGHT_PATH"]:
        value = tree.nodes.new("ShaderNodeValue").outputs[0]
        value.default_value = link.from_socket.name in ("Is Diffuse Ray", "Is Reflection Ray", "Ray Depth")
        tree.links.new(value, link.to_socket)


def _render_panorama(world: bpy.types.World, path: Path) -> None:
    with ExitStack() as made:

        def temporary(blocks: Any, block: Any) -> Any:
            made.callback(blocks.remove, block)
            return block

        copy = temporary(bpy.data.worlds, world.copy())
        _show_what_lights(copy.node_tree)
        copy.cycles_visibility.camera = True
        lens = temporary(bpy.data.cameras, bpy.data.cameras.new("Kiln"))
        lens.type = "PANO"
        (lens if bpy.app.version >= (4, 0) else lens.cycles).panorama_type = "EQUIRECTANGULAR"
        camera = temporary(bpy.data.objects, bpy.data.objects.new("Kiln", lens))
        camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)  # +X at the centre, and +Z at the top.

        scene = temporary(bpy.data.scenes, bpy.data.scenes.new("Kiln"))
        scene.collection.objects.link(camera)
        scene.world, scene.camera = copy, camera
        widths = [node.image.size[0] for node in copy.node_tree.nodes if getattr(node, "image", None)]
        render = scene.render
        render.engine = "CYCLES"
        render.resolution_y = min(max(*widths, 128), MOST_WIDTH) // 2 if widths else USUAL_WIDTH // 2
        render.resolution_x, render.resolution_percentage = 2 * render.resolution_y, 100
        render.filepath = str(path)
        render.image_settings.file_format, render.image_settings.color_mode = "OPEN_EXR", "RGB"
        # A small sun needs the most samples where pixels are large.
        scene.cycles.samples = max(4, 16 * USUAL_WIDTH**2 // max(render.resolution_x, USUAL_WIDTH) ** 2)
        scene.cycles.pixel_filter_type = "BOX"
        scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
        bpy.ops.render.render(scene=scene.name, write_still=True)


def export_sky(world: Optional[bpy.types.World], folder: Path) -> str:
    """The value of --sky. A panorama is written in `folder`."""
    colour = _plain_colour(world)
    if colour is not None:
        return ",".join(f"{max(channel, 0):.9g}" for channel in colour)
    _render_panorama(world, folder / "sky.exr")
    return str(folder / "sky.exr")
