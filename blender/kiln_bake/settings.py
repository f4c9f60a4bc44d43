"""What the user chooses. Blender reads its properties from annotations, which are therefore not types."""

# mypy: disable-error-code="misc,valid-type"
# flake8: noqa: F722, F821

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    program: StringProperty(
        name="kiln program",
        description="If empty, the one that came with this add-on, or else the one on the PATH",
        subtype="FILE_PATH",
    )

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.prop(self, "program")


class BakeSettings(bpy.types.PropertyGroup):
    output: StringProperty(
        name="Output",
        description="The baked file. If empty, NAME.baked.glb beside the .blend file",
        subtype="FILE_PATH",
    )
    quality: EnumProperty(
        name="Quality",
        items=[("draft", "Draft", "Quick"), ("normal", "Normal", "For most uses"), ("final", "Final", "Slow")],
        default="normal",
    )
    compress: BoolProperty(name="Small file", description="Compress it, for shipping")
    preview: BoolProperty(name="Open the preview", description="Show the result in a browser", default=True)


CLASSES = (Preferences, BakeSettings)
