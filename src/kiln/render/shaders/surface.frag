#version 460
// glTF's metallic-roughness model, under baked and live light.
#include "kiln/render/shaders/surface.glsl"

void main() { shade(baseColour()); }
