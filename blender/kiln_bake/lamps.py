"""Blender's lamps as glTF lights that are as bright as in Cycles.

One of Blender's units of light, W/m², becomes one lux. Its exporter does the same for emission, but multiplies lamps by
683, and drops area lamps and radii.
"""

import math
from dataclasses import dataclass
from typing import Any, Iterator

import bpy
from mathutils import Matrix, Vector

Json = dict[str, Any]

PUNCTUAL, AREA = "KHR_lights_punctual", "EXT_lights_area"


@dataclass
class Lamp:
    holder: bpy.types.Object
    world_from_lamp: Matrix


def rendered_objects(layer: bpy.types.LayerCollection) -> Iterator[bpy.types.Object]:
    if layer.exclude or layer.collection.hide_render:
        return
    yield from (each for each in layer.collection.objects if not each.hide_render)
    for child in layer.children:
        yield from rendered_objects(child)


def find_lamps(context: bpy.types.Context) -> list[Lamp]:
    graph = context.evaluated_depsgraph_get()
    rendered = dict.fromkeys(rendered_objects(context.view_layer.layer_collection))
    lamps = [Lamp(each, each.matrix_world.copy()) for each in rendered if each.type == "LIGHT"]
    for each in graph.object_instances:
        if each.is_instance and each.object.type == "LIGHT" and each.parent.original in rendered:
            if not each.object.original.hide_render:
                lamps.append(Lamp(each.object.original, each.matrix_world.copy()))
    return lamps


def tags_of(block: bpy.types.ID) -> Json:
    return {
        key: value for key, value in block.items() if key.startswith("kiln_") and isinstance(value, (int, float, str))
    }


def _node_tint(data: bpy.types.Light, warnings: list[str]) -> Vector:
    output = data.node_tree and getattr(data, "use_nodes", True) and data.node_tree.get_output_node("CYCLES")
    if not output or not output.inputs[0].is_linked:
        return Vector((1, 1, 1))
    node = output.inputs[0].links[0].from_node
    if node.type != "EMISSION" or any(each.is_linked for each in node.inputs):
        warnings.append(f"lamp '{data.name}': of its nodes, only an Emission's own colour and strength are used")
    if node.type != "EMISSION":
        return Vector((1, 1, 1))
    return Vector(node.inputs["Color"].default_value[:3]) * node.inputs["Strength"].default_value


def _power(lamp: Lamp, warnings: list[str]) -> Vector:
    """For each channel: in watts, or W/m² for a sun. Blender 4.5 added exposure, temperature and normalize."""
    data = lamp.holder.data
    power = Vector(data.color) * _node_tint(data, warnings) * data.energy * 2 ** getattr(data, "exposure", 0)
    if getattr(data, "use_temperature", False):
        power = power * Vector(data.temperature_color)
    if not getattr(data, "normalize", True):
        power = power * data.area(matrix_world=lamp.world_from_lamp)
    if min(power) < 0:
        warnings.append(f"lamp '{data.name}': light cannot be negative, so that part is left out")
    return Vector([max(channel, 0) for channel in power])


def _area_shape(lamp: Lamp, warnings: list[str]) -> tuple[Json, float]:
    """Its glTF keys and its area, in metres, for a node with no scale."""
    data = lamp.holder.data
    width = data.size * lamp.world_from_lamp.col[0].xyz.length
    height = (data.size_y if data.shape in ("RECTANGLE", "ELLIPSE") else data.size) * lamp.world_from_lamp.col[
        1
    ].xyz.length
    width, height = max(width, 1e-3), max(height, 1e-3)
    if data.spread < math.pi - 1e-3:
        warnings.append(f"lamp '{data.name}': its spread is taken as 180°")
    if data.shape in ("DISK", "ELLIPSE"):
        if math.isclose(width, height, rel_tol=0.01):
            return {"type": "disk", "size": width}, math.pi / 4 * width * width
        # glTF has no ellipse. This rectangle has the same variance along each axis.
        width, height = width * math.sqrt(0.75), height * math.sqrt(0.75)
    return {"type": "rect", "size": height, "rect": {"aspect": width / height}}, width * height


def _cone(data: bpy.types.Light) -> Json:
    """Over the cosine, Cycles fades by smoothstep and glTF by a square, which loses as much in 3/4 of the width."""
    outer = data.spot_size / 2
    inner = math.acos(math.cos(outer) + 0.75 * data.spot_blend * (1 - math.cos(outer)))
    return {"innerConeAngle": min(inner, 0.999 * outer), "outerConeAngle": outer}


def describe(lamp: Lamp, warnings: list[str]) -> tuple[str, Json]:
    """The name of its extension, and its entry in that extension's lights."""
    data = lamp.holder.data
    light: Json = {"name": data.name, "extras": {}}
    if data.type == "AREA":
        shape, area = _area_shape(lamp, warnings)
        light.update(shape)
        # Before 4.0, Cycles had 4 in place of pi.
        per_watt = 1 / (area * (math.pi if bpy.app.version >= (4, 0) else 4))
    elif data.type == "SUN":
        light.update(type="directional", extras={"kiln_radius": math.degrees(data.angle) / 2})
        per_watt = 1
    else:
        light.update(type=data.type.lower(), extras={"kiln_radius": data.shadow_soft_size})
        per_watt = 1 / (4 * math.pi)
    if data.type == "SPOT":
        light["spot"] = _cone(data)
    power = _power(lamp, warnings)
    peak = max(power)
    light.update(intensity=peak * per_watt, color=[channel / peak if peak else 0 for channel in power])
    light["extras"].update(tags_of(data))
    return AREA if data.type == "AREA" else PUNCTUAL, light
