#version 460
// A surface with holes. It is a shader of its own, since one that may discard loses the early depth test.
#include "kiln/render/shaders/surface.glsl"

void main() {
    vec4 colour = baseColour();
    shade(colour);
    if (colour.a < finish.alphaCutoff) discard;
}
