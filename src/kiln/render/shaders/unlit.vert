#version 460
// For the passes that need no light.
#include "kiln/render/shaders/placement.glsl"

void main() { placeVertex(); }
