"""Kiln's tags, which are plain custom properties, so that a file keeps them without the add-on."""

from dataclasses import dataclass
from typing import Union

import bpy


@dataclass(frozen=True)
class Tag:
    label: str
    help: str
    first_value: Union[bool, float, str]
    choices: tuple[str, ...] = ()


_GROUP = Tag("Light group", "The name of a group that can be dimmed and tinted after the bake", "lamps")
_FIRES = ("candle", "lantern", "torch", "brazier", "campfire", "bonfire")

TAGS = {
    "object": {
        "kiln_static": Tag("Static", "Off leaves it out of the bake, so that it can move and be lit by probes", False),
        "kiln_cast": Tag("Casts shadows", "Whether it blocks and reflects light", False),
        "kiln_receive": Tag("Gets a lightmap", "Off lights it by probes", False),
        "kiln_density": Tag("Texel density", "Multiplies its density, for sharper or cheaper shadows on it", 2.0),
        "kiln_reflection": Tag("Reflection probe", "Places a reflection probe here", True),
        "kiln_sway": Tag("Sways", "It bends in the wind, in Kiln's renderer", True),
        "kiln_fire": Tag("Fire", "The kind of fire that stands here", "torch", _FIRES),
    },
    "light": {
        "kiln_mode": Tag(
            "Mode", "Bake all of its light, only its bounces, or none", "mixed", ("baked", "mixed", "live")
        ),
        "kiln_group": _GROUP,
    },
    "material": {
        "kiln_group": _GROUP,
        "kiln_mirror": Tag("Mirror", "Whether its flat parts are mirrors", True),
        "kiln_glitter": Tag("Glitter", "Adds glitter", True),
    },
}


def block_of(context: bpy.types.Context, kind: str) -> bpy.types.ID:
    """The active object, or its lamp or material. None if there is none."""
    active = context.object
    if not active or kind == "object":
        return active
    return active.active_material if kind == "material" else active.data if active.type == "LIGHT" else None
