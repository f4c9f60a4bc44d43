#version 460
// Runs the flame shader's own functions on cases that flame_test.cpp gives.

#extension GL_EXT_scalar_block_layout : require

#include "kiln/kernel/flame.h"

struct Case {
    Flame flame;
    uint quad;
    vec2 corner;
    vec3 towardsEye;
    float seconds;
    vec3 unpacked;
    vec3 metres;
};

layout(local_size_x = 64) in;
layout(push_constant) uniform Constants { float maxHeight; };
layout(scalar, binding = 0) buffer CaseBlock { Case cases[]; };

void main() {
    Case c = cases[gl_GlobalInvocationID.x];
    c.unpacked = vec3(tagHeight(c.flame.tag, maxHeight), tagPhase(c.flame.tag), tagBrightness(c.flame.tag));
    c.metres = flameVertex(c.flame, c.quad, c.corner, c.towardsEye, maxHeight, c.seconds, 0.0f).metres;
    cases[gl_GlobalInvocationID.x] = c;
}
