"""Installs the add-on's zip in Blender, and judges its bakes by Cycles' own light.

    blender --background --factory-startup --python-exit-code 1 --python test_addon.py -- ZIP KILN

KILN reads the results. It also bakes, unless the zip has a program for this machine. BLENDER_USER_RESOURCES should
name an empty folder.
"""

import json
import math
import os
import struct
import subprocess
import sys
import tempfile
import unittest
import urllib.request
from pathlib import Path

import bpy
import numpy

ZIP, KILN = sys.argv[sys.argv.index("--") + 1 :][:2]
os.environ["PATH"] = str(Path(KILN).parent) + os.pathsep + os.environ["PATH"]
if bpy.app.version >= (4, 2):
    bpy.ops.extensions.package_install_files(filepath=ZIP, repo="user_default", enable_on_install=True)
    PACKAGE = "bl_ext.user_default.kiln_bake"
else:
    bpy.ops.preferences.addon_install(filepath=ZIP)
    bpy.ops.preferences.addon_enable(module="kiln_bake")
    PACKAGE = "kiln_bake"
job, program = sys.modules[PACKAGE + ".job"], sys.modules[PACKAGE + ".program"]

# On the floor, in Blender's axes: in the open, in the box's shadows, and beside its lit side.
PLACES = [(-1.2, -1.2), (1.2, -1.2), (-1.2, 1.2), (1.2, 1.2), (0.55, 0), (-0.55, 0), (0, 0.55), (0, -0.55)]


def matte(colour):
    material = bpy.data.materials.new("matte")
    material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*colour, 1)
    inputs["Roughness"].default_value = 1
    inputs["Specular" if "Specular" in inputs else "Specular IOR Level"].default_value = 0
    return material


def add_lamp(kind, location=(0, 0, 0), rotation=(0, 0, 0), collection=None, **values):
    lamp = bpy.data.objects.new(kind, bpy.data.lights.new(kind, kind))
    lamp.location, lamp.rotation_euler = location, rotation
    for name, value in values.items():
        setattr(lamp.data, name, value)
    (collection or bpy.context.scene.collection).objects.link(lamp)
    return lamp


def add_area_lamp():
    lamp = add_lamp(
        "AREA", (-1, 0.3, 1.6), (0.2, -0.5, 0.7), energy=40, color=(1, 0.6, 0.3), shape="RECTANGLE", size=1, size_y=0.3
    )
    lamp.scale = (1.5, 0.8, 1)
    return lamp


def add_sun():
    return add_lamp("SUN", rotation=(0.3, 0.2, 0), energy=1.5, angle=0.3)


def add_world_picture():
    """Packed, with a red quarter above the horizon and a blue one beside it, and turned."""
    # A lightmap's channels share an exponent, so one that is ten times dimmer than another has steps of 4%.
    pixels = numpy.full((64, 128, 4), 0.2, numpy.float32)
    pixels[32:52, :32, 0], pixels[32:60, 32:64, 2], pixels[..., 3] = 3, 2, 1
    image = bpy.data.images.new("sky", 128, 64, float_buffer=True)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    tree = bpy.context.scene.world.node_tree
    direction, mapping, picture = (
        tree.nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "Mapping", "TexEnvironment")
    )
    picture.image, mapping.inputs["Rotation"].default_value = image, (0, 0, 0.9)
    tree.links.new(direction.outputs["Generated"], mapping.inputs[0])
    tree.links.new(mapping.outputs[0], picture.inputs[0])
    tree.links.new(picture.outputs[0], tree.nodes["Background"].inputs["Color"])
    tree.nodes["Background"].inputs["Strength"].default_value = 0.7


def cycles_lux():
    """At each place, on a patch too small to shade anything."""
    mesh = bpy.data.meshes.new("patches")
    corners = [
        (x + dx, y + dy, 1e-3)
        for x, y in PLACES
        for dx, dy in ((-0.01, -0.01), (0.01, -0.01), (0.01, 0.01), (-0.01, 0.01))
    ]
    mesh.from_pydata(corners, [], [range(4 * i, 4 * i + 4) for i in range(len(PLACES))])
    # Principled's diffuse light is not irradiance, since it favours grazing light.
    mesh.materials.append(matte((0.5, 0.5, 0.5)))
    tree = mesh.materials[0].node_tree
    tree.links.new(tree.nodes.new("ShaderNodeBsdfDiffuse").outputs[0], tree.nodes["Material Output"].inputs[0])
    colours = mesh.color_attributes.new("light", "FLOAT_COLOR", "CORNER")
    mesh.color_attributes.active_color = colours
    patches = bpy.data.objects.new("patches", mesh)
    bpy.context.scene.collection.objects.link(patches)
    bpy.ops.object.select_all(action="DESELECT")
    patches.select_set(True)
    bpy.context.view_layer.objects.active = patches
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples = "CYCLES", 8192
    scene.cycles.use_adaptive_sampling = scene.cycles.use_denoising = False
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"}, target="VERTEX_COLORS")
    return math.pi * numpy.array([each.color[:3] for each in mesh.color_attributes["light"].data]).reshape(
        -1, 4, 3
    ).mean(1)


class AddOn(unittest.TestCase):
    def setUp(self):
        for blocks in (bpy.data.objects, bpy.data.collections, bpy.data.worlds):
            bpy.data.batch_remove(list(blocks))
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(program.stop_all)
        self.output = Path(folder.name, "bakéd scene.glb")
        scene = bpy.context.scene
        scene.kiln_bake.output = str(self.output)
        scene.world = bpy.data.worlds.new("world")
        scene.world.use_nodes = True
        self.background = scene.world.node_tree.nodes["Background"]
        self.background.inputs["Strength"].default_value = 0
        bpy.ops.mesh.primitive_plane_add(size=4)
        bpy.context.object.data.materials.append(matte((0.5, 0.5, 0.5)))
        bpy.ops.mesh.primitive_cube_add(size=0.6, location=(0, 0, 0.3))
        self.box = bpy.context.object
        self.box.data.materials.append(matte((0.2, 0.7, 0.3)))

    def bake(self):
        self.assertEqual(bpy.ops.kiln.bake(), {"FINISHED"})
        data = self.output.read_bytes()
        return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])

    def assert_matches_cycles(self):
        self.bake()
        words = [[KILN, "sample", self.output, f"--at={x},0,{-y}", "--normal=0,1,0"] for x, y in PLACES]
        baked, wanted = numpy.array([subprocess.check_output(each).split() for each in words], float), cycles_lux()
        # Deep shade is judged against a tenth of the mean.
        errors = abs(baked - wanted) / numpy.maximum(wanted, 0.1 * wanted.mean())
        print(f"{self.id()}: off by {errors.mean():.1%} on average, and {errors.max():.1%} at most", file=sys.stderr)
        self.assertLess(errors.max(), 0.05, f"\n{baked}\n{wanted}")

    def test_an_area_lamp_a_sun_and_a_world_picture_together(self):
        add_area_lamp(), add_sun(), add_world_picture()
        self.assert_matches_cycles()

    def test_an_area_lamp_under_a_scaled_parent(self):
        parent = bpy.data.objects.new("parent", None)
        bpy.context.scene.collection.objects.link(parent)
        parent.scale, parent.rotation_euler = (1.2, 1.2, 1.2), (0, 0, 0.4)
        add_area_lamp().parent = parent
        self.assert_matches_cycles()

    def test_a_disc(self):
        add_lamp("AREA", (0, 0, 2), energy=30, shape="DISK", size=2)
        self.assert_matches_cycles()

    def test_a_world_picture_behind_another_for_the_camera(self):
        add_world_picture()
        tree = bpy.context.scene.world.node_tree
        path, mix, backdrop = (tree.nodes.new(f"ShaderNode{kind}") for kind in ("LightPath", "MixShader", "Background"))
        for source, socket in zip(
            (path.outputs["Is Camera Ray"], self.background.outputs[0], backdrop.outputs[0]), mix.inputs
        ):
            tree.links.new(source, socket)
        tree.links.new(mix.outputs[0], tree.nodes["World Output"].inputs[0])
        self.assert_matches_cycles()

    def test_a_plain_world_a_point_lamp_and_a_spot(self):
        self.background.inputs["Color"].default_value = (0.1, 0.2, 0.4, 1)
        self.background.inputs["Strength"].default_value = 0.5
        add_lamp("POINT", (0, 0, 3), energy=80, shadow_soft_size=0.25)
        add_lamp("SPOT", (1.2, 1.2, 1.5), energy=50, spot_size=0.8, spot_blend=0.3)
        self.assert_matches_cycles()

    def test_only_what_cycles_renders_counts(self):
        kit = bpy.data.collections.new("kit")
        bpy.context.scene.collection.children.link(kit)
        add_lamp("POINT", (0, 0, 1), collection=kit, energy=50)
        bpy.context.view_layer.layer_collection.children["kit"].exclude = True
        bpy.ops.object.collection_instance_add(collection="kit", location=(0, 0, 2))
        spare = bpy.data.collections.new("spare")
        bpy.context.scene.collection.children.link(spare)
        roof = bpy.data.objects.new("roof", self.box.data)
        roof.location, roof.scale = (0, 0, 2), (5, 5, 0.1)
        spare.objects.link(roof)
        bpy.context.view_layer.layer_collection.children["spare"].exclude = True
        add_sun().hide_render = True
        add_lamp("POINT", (0.1, 0, 4), energy=90).hide_set(True)
        self.assert_matches_cycles()

    def test_tags_and_radii_reach_the_file(self):
        bpy.ops.kiln.set_tag(kind="object", key="kiln_density")
        bpy.ops.kiln.set_tag(kind="object", key="kiln_cast")
        bpy.ops.kiln.remove_tag(kind="object", key="kiln_cast")
        bpy.ops.kiln.set_tag(kind="material", key="kiln_glitter")
        bpy.context.view_layer.objects.active = add_sun()
        bpy.ops.kiln.set_tag(kind="light", key="kiln_mode", choice="mixed")
        document = self.bake()
        (sun,) = document["extensions"]["KHR_lights_punctual"]["lights"]
        self.assertEqual(sun["extras"]["kiln_mode"], "mixed")
        self.assertAlmostEqual(sun["extras"]["kiln_radius"], math.degrees(0.15), 4)
        self.assertIn({"kiln_density": 2}, [node.get("extras") for node in document["nodes"]])
        self.assertIn({"kiln_glitter": 1}, [material.get("extras") for material in document["materials"]])

    def test_a_bake_changes_nothing(self):
        def state():
            kinds = ("objects", "meshes", "materials", "lights", "worlds", "cameras", "scenes")
            names = [[block.name for block in getattr(bpy.data, kind)] for kind in kinds]
            meshes = [([tuple(v.co) for v in m.vertices], m.uv_layers.keys(), list(m.keys())) for m in bpy.data.meshes]
            trees = [
                (m.node_tree.nodes.keys(), len(m.node_tree.links))
                for m in (*bpy.data.materials, *bpy.data.worlds)
                if m.node_tree
            ]
            return (
                names,
                meshes,
                trees,
                bpy.context.scene.render.engine,
                bpy.context.object,
                bpy.context.selected_objects,
            )

        add_area_lamp(), add_world_picture()
        self.box.modifiers.new("bevel", "BEVEL")
        before = state()
        self.bake()
        self.assertEqual(state(), before)

    def test_cancelling_keeps_the_older_file(self):
        self.output.write_text("older")
        add_sun()
        bake = job.Bake(bpy.context)
        self.assertFalse(bpy.ops.kiln.bake.poll())
        bpy.ops.kiln.cancel()
        self.assertFalse(bake.run.is_running())
        self.assertTrue(bpy.ops.kiln.bake.poll())
        self.assertEqual(self.output.read_text(), "older")

    def test_the_preview_serves_the_bake(self):
        add_sun()
        self.bake()
        address = job.preview_address(program.find_program(""), self.output)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.assertEqual(opener.open(address + "scene.glb").read(4), b"glTF")
        self.assertIn(b"Kiln preview", opener.open(address).read())

    def test_errors_name_their_cause(self):
        bpy.context.scene.kiln_bake.output = ""
        self.assertRaisesRegex(RuntimeError, "Save the .blend file first", bpy.ops.kiln.bake)
        bpy.context.scene.kiln_bake.output = str(self.output / "in" / "nothing.glb")
        self.assertRaisesRegex(RuntimeError, "cannot write .*nothing.glb", bpy.ops.kiln.bake)


if not unittest.main(argv=["test_addon"], exit=False).result.wasSuccessful():
    raise AssertionError("some tests failed")
