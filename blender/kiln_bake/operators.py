"""The add-on's buttons."""

# mypy: disable-error-code="misc,valid-type"

import bpy
from bpy.props import StringProperty

from .job import Bake, preview_address
from .program import KilnError, Run
from .tags import TAGS, block_of

Outcome = set[str]


class BakeScene(bpy.types.Operator):
    """Export the scene as a glTF file with its light baked"""

    bl_idname, bl_label = "kiln.bake", "Bake"

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return Bake.current is None

    def execute(self, context: bpy.types.Context) -> Outcome:
        """For scripts: returns when the file is written."""
        return self.finish(context) if self.start(context) else {"CANCELLED"}

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        if not self.start(context):
            return {"CANCELLED"}
        self.timer = context.window_manager.event_timer_add(0.2, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        for window in context.window_manager.windows:
            for area in window.screen.areas:
                if area.type == "PROPERTIES":
                    area.tag_redraw()
        if self.bake.run not in Run.running:
            self.cancel(context)
            return {"CANCELLED"}
        if self.bake.run.is_running():
            return {"PASS_THROUGH"}
        context.window_manager.event_timer_remove(self.timer)
        return self.finish(context)

    def cancel(self, context: bpy.types.Context) -> None:
        """Blender also calls this when it loads another file."""
        context.window_manager.event_timer_remove(self.timer)
        if Bake.current is self.bake:
            self.bake.cancel()

    def start(self, context: bpy.types.Context) -> bool:
        try:
            self.bake = Bake(context)
        except (KilnError, OSError) as problem:
            self.report({"ERROR"}, str(problem))
            return False
        return True

    def finish(self, context: bpy.types.Context) -> Outcome:
        bake = self.bake
        try:
            warnings = bake.finish()
            self.report({"INFO"}, f"Kiln wrote {bake.output}")
            for warning in warnings:
                self.report({"WARNING"}, warning)
            if context.scene.kiln_bake.preview and not bpy.app.background:
                bpy.ops.wm.url_open(url=preview_address(bake.program, bake.output))
        except KilnError as problem:
            self.report({"ERROR"}, str(problem))
            return {"CANCELLED"}
        return {"FINISHED"}


class CancelBake(bpy.types.Operator):
    """Stop the bake. If the scene does not change, the next one resumes"""

    bl_idname, bl_label = "kiln.cancel", "Cancel"

    def execute(self, _context: bpy.types.Context) -> Outcome:
        if Bake.current:
            Bake.current.cancel()
        return {"FINISHED"}


class SetTag(bpy.types.Operator):
    """Set one of Kiln's tags"""

    bl_idname, bl_label, bl_options = "kiln.set_tag", "Set tag", {"UNDO", "INTERNAL"}

    kind: StringProperty()
    key: StringProperty()
    choice: StringProperty()

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return TAGS[properties.kind][properties.key].help

    def execute(self, context: bpy.types.Context) -> Outcome:
        block_of(context, self.kind)[self.key] = self.choice or TAGS[self.kind][self.key].first_value
        return {"FINISHED"}


class RemoveTag(bpy.types.Operator):
    """Remove this tag, and let Kiln choose"""

    bl_idname, bl_label, bl_options = "kiln.remove_tag", "Remove tag", {"UNDO", "INTERNAL"}

    kind: StringProperty()
    key: StringProperty()

    def execute(self, context: bpy.types.Context) -> Outcome:
        block_of(context, self.kind).pop(self.key, None)
        return {"FINISHED"}


CLASSES = (BakeScene, CancelBake, SetTag, RemoveTag)
