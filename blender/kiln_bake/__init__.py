"""Kiln's add-on: one button that exports the scene, bakes it and shows it."""

import atexit

import bpy

from . import operators, panels, program, settings

# For Blender before 4.2. Later ones read blender_manifest.toml.
bl_info = {
    "name": "Kiln",
    "description": "Export the scene as a glTF file with its light baked",
    "version": (0, 1, 0),
    "blender": (3, 4, 0),
    "location": "Properties > Render > Kiln",
    "category": "Import-Export",
}

CLASSES = (*settings.CLASSES, *operators.CLASSES, *panels.CLASSES)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    bpy.types.Scene.kiln_bake = bpy.props.PointerProperty(type=settings.BakeSettings)
    atexit.register(program.stop_all)


def unregister() -> None:
    atexit.unregister(program.stop_all)
    program.stop_all()
    del bpy.types.Scene.kiln_bake
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
