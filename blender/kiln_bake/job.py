"""A bake of the open scene, and the preview of its result."""

import tempfile
import time
from pathlib import Path
from typing import Optional

import bpy

from .export import export_scene
from .program import KilnError, Run, find_program
from .world import export_sky


def _output_of(scene: bpy.types.Scene) -> Path:
    chosen, blend = scene.kiln_bake.output, Path(bpy.data.filepath)
    if not bpy.data.filepath and (not chosen or chosen.startswith("//")):
        raise KilnError("Save the .blend file first, or choose an output")
    path = Path(bpy.path.abspath(chosen)) if chosen else blend.parent
    if path.is_dir():
        return path / f"{blend.stem or 'untitled'}.baked.glb"
    return path if path.suffix.lower() in (".glb", ".gltf") else path.with_name(path.name + ".glb")


class Bake:
    """Exports at once, and bakes in the background. Each method may raise a KilnError."""

    current: "Optional[Bake]" = None

    def __init__(self, context: bpy.types.Context) -> None:
        settings = context.scene.kiln_bake
        self.program = find_program(bpy.path.abspath(context.preferences.addons[__package__].preferences.program))
        self.output = _output_of(context.scene)
        self._folder = tempfile.TemporaryDirectory(prefix="kiln-")
        scene = Path(self._folder.name, "scene.gltf")
        self._warnings = export_scene(context, scene)
        flags = [f"--sky={export_sky(context.scene.world, scene.parent)}", f"--quality={settings.quality}"]
        flags += ["--compress"] * settings.compress
        self.run = Run(self.program, ["bake", str(scene), f"--output={self.output}", "--events", *flags])
        Bake.current = self

    def finish(self) -> list[str]:
        """Waits for the end, and returns the warnings."""
        try:
            return self._warnings + self.run.finish()
        finally:
            self.cancel()

    def cancel(self) -> None:
        """An earlier output stays as it was."""
        self.run.stop()
        self._folder.cleanup()
        Bake.current = None


_previews: dict[Path, Run] = {}


def preview_address(program: str, file: Path) -> str:
    """Starts to serve the file, unless that is already so."""
    if file not in _previews or not _previews[file].is_running():
        _previews[file] = Run(program, ["preview", "--port=0", "--", str(file.absolute())])
    server = _previews[file]
    while not server.printed():
        if not server.is_running():
            server.finish()
            raise KilnError("The preview has stopped")
        time.sleep(0.05)
    return server.printed()[0].strip()
