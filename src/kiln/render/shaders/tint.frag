#version 460
// What transmissive glass leaves of the picture behind it, as in a bake.
#include "kiln/render/shaders/common.glsl"
#include "kiln/render/shaders/material.glsl"

layout(location = 0) out vec4 kept;

void main() {
    vec4 colour = baseColour();
    vec3 passed = colour.rgb * (finish.transmission * (1.0f - roughAndMetal().y));
    kept = vec4(colour.a < finish.alphaCutoff ? vec3(1.0f) : mix(vec3(1.0f), passed, coverageOf(colour)), 1.0f);
}
