#version 460
#include "payload.glsl"

layout(location = 0) rayPayloadInEXT Payload payload;

void main() {}
