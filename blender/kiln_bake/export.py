"""Writes the scene through Blender's own glTF exporter, and then mends the file. The scene itself is only read."""

import json
from pathlib import Path

import bpy
from mathutils import Matrix, Quaternion

from . import lamps
from .lamps import Json

Y_UP_FROM_Z_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))


def _world_matrices(document: Json, indices: list[int], parent: Matrix) -> dict[int, Matrix]:
    found = {}
    for index in indices:
        node = document["nodes"][index]
        x, y, z, w = node.get("rotation", (0, 0, 0, 1))
        local = Matrix.LocRotScale(node.get("translation"), Quaternion((w, x, y, z)), node.get("scale"))
        found[index] = parent @ local
        found.update(_world_matrices(document, node.get("children", []), found[index]))
    return found


def _placement(parent: Matrix, lamp: lamps.Lamp) -> Json:
    """A child of `parent` that shines as the lamp does, at the world's own scale."""
    world = Y_UP_FROM_Z_UP @ lamp.world_from_lamp
    across, back = world.col[0].xyz.normalized(), world.col[2].xyz.normalized()
    unscaled = Matrix((across, back.cross(across), back)).transposed().to_4x4()
    unscaled.translation = world.translation
    place, (w, x, y, z), scale = (parent.inverted_safe() @ unscaled).decompose()
    return {"translation": list(place), "rotation": [x, y, z, w], "scale": list(scale)}


def _replace_lights(document: Json, roots: list[int], found: list[lamps.Lamp], warnings: list[str]) -> None:
    """Each light hangs from its lamp's own node, whose tags and animation it then has."""
    nodes = document["nodes"]
    for holder in (document, *nodes):
        holder.get("extensions", {}).pop(lamps.PUNCTUAL, None)
    for key in ("extensionsUsed", "extensionsRequired"):
        document[key] = [name for name in document.get(key, []) if name != lamps.PUNCTUAL]
    matrices = _world_matrices(document, roots, Matrix())
    for lamp in found:
        place = (Y_UP_FROM_Z_UP @ lamp.world_from_lamp).translation
        named = (index for index in matrices if nodes[index].get("name") == lamp.holder.name)
        parent = next((i for i in named if (matrices[i].translation - place).length < 1e-4 * (1 + place.length)), None)
        extension, light = lamps.describe(lamp, warnings)
        lights = document.setdefault("extensions", {}).setdefault(extension, {"lights": []})["lights"]
        if not lights:
            document["extensionsUsed"].append(extension)
        (roots if parent is None else nodes[parent].setdefault("children", [])).append(len(nodes))
        nodes.append(
            {
                "name": f"{lamp.holder.name} light",
                **_placement(Matrix() if parent is None else matrices[parent], lamp),
                "extensions": {extension: {"light": len(lights)}},
                "extras": lamps.tags_of(lamp.holder),
            }
        )
        lights.append(light)


def _follow_render_visibility(document: Json, indices: list[int], context: bpy.types.Context) -> None:
    """The exporter keeps the objects of collections that the view layer excludes."""
    rendered = set(lamps.rendered_objects(context.view_layer.layer_collection))
    objects = context.scene.objects

    def follow(index: int) -> None:
        node = document["nodes"][index]
        source = objects.get(node.get("name", ""))
        if source and source not in rendered:
            node.pop("mesh", None)
            node.pop("skin", None)
        elif source and not source.visible_shadow:
            node.setdefault("extras", {}).setdefault("kiln_cast", False)
        children = node.get("children", [])
        if source and source.instance_collection:
            own = {child.name for child in source.children}
            children = [child for child in children if document["nodes"][child].get("name") in own]
            if source not in rendered:
                node["children"] = children
        for child in children:
            follow(child)

    for index in indices:
        follow(index)


def _drop_empty(holder: Json) -> None:
    """glTF forbids empty arrays."""
    for key in [key for key, value in holder.items() if value in ([], {})]:
        del holder[key]


def export_scene(context: bpy.types.Context, path: Path) -> list[str]:
    """Writes a .gltf, with its other files beside it. Returns warnings."""
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLTF_SEPARATE",
        export_apply=True,
        export_cameras=True,
        export_current_frame=True,
        export_extras=True,
        export_lights=True,
        use_active_scene=True,
        use_renderable=True,
    )
    document = json.loads(path.read_text("utf-8"))
    document.setdefault("nodes", [])
    scene = document["scenes"][document.get("scene", 0)]
    scene.get("extras", {}).pop("kiln_bake", None)
    roots = scene.setdefault("nodes", [])
    warnings: list[str] = []
    _follow_render_visibility(document, roots, context)
    _replace_lights(document, roots, lamps.find_lamps(context), warnings)
    for holder in (document, scene, *document["nodes"]):
        _drop_empty(holder)
    path.write_text(json.dumps(document), "utf-8")
    return list(dict.fromkeys(warnings))
