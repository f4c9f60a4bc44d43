#version 460
// A cutout in a shadow map.
#include "kiln/render/shaders/common.glsl"
#include "kiln/render/shaders/material.glsl"

// Mipmaps would thin a distant leaf's shadow away.
void main() {
    float alpha = hasMap(kMapColour) ? textureLod(colourMap, mapUvs[kMapColour], 0.0f).a : 1.0f;
    if (finish.colour.a * vertexColour.a * alpha < finish.alphaCutoff) discard;
}
