"""Kiln's panels in the Properties editor."""

# mypy: disable-error-code="misc"

import bpy

from .job import Bake
from .tags import TAGS, block_of


class KilnPanel(bpy.types.Panel):
    bl_label, bl_space_type, bl_region_type = "Kiln", "PROPERTIES", "WINDOW"


class BakePanel(KilnPanel):
    bl_idname, bl_context = "KILN_PT_bake", "render"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in ("output", "quality", "compress", "preview"):
            layout.prop(context.scene.kiln_bake, name)
        if not Bake.current:
            layout.operator("kiln.bake", icon="RENDER_STILL")
            return
        progress = Bake.current.run.progress()
        row = layout.row()
        row.label(text=f"{progress['fraction']:.0%}: {progress['stage']}")
        row.operator("kiln.cancel", icon="CANCEL")


class TagPanel(KilnPanel):
    bl_options = {"DEFAULT_CLOSED"}
    kind = ""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return block_of(context, cls.kind) is not None

    def draw(self, context: bpy.types.Context) -> None:
        block = block_of(context, self.kind)
        for key, tag in TAGS[self.kind].items():
            split = self.layout.split(factor=0.4)
            split.label(text=tag.label)
            row = split.row(align=True)
            if key not in block:
                self.button(row, "kiln.set_tag", key, text="Set", icon="ADD")
                continue
            choices = row.column(align=True)
            for choice in tag.choices:
                self.button(
                    choices, "kiln.set_tag", key, text=choice.title(), depress=block[key] == choice
                ).choice = choice
            if not tag.choices:
                choices.prop(block, f'["{key}"]', text="")
            self.button(row, "kiln.remove_tag", key, text="", icon="X")

    def button(self, layout: bpy.types.UILayout, name: str, key: str, **look: object) -> bpy.types.OperatorProperties:
        button = layout.operator(name, **look)
        button.kind, button.key = self.kind, key
        if name == "kiln.set_tag":
            button.choice = ""
        return button


class ObjectPanel(TagPanel):
    bl_idname, bl_context, kind = "KILN_PT_object", "object", "object"


class LightPanel(TagPanel):
    bl_idname, bl_context, kind = "KILN_PT_light", "data", "light"


class MaterialPanel(TagPanel):
    bl_idname, bl_context, kind = "KILN_PT_material", "material", "material"


CLASSES = (BakePanel, ObjectPanel, LightPanel, MaterialPanel)
