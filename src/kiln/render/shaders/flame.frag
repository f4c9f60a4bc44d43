#version 460

#include "kiln/render/shaders/flame_look.glsl"

#define VARYING in
#include "kiln/render/shaders/flame_varyings.glsl"

layout(location = 0) out vec4 result;

void main() { result = flameColour(FlameFragment(uv, part, glow, shape, moment)); }
