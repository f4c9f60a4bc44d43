#version 460
// Adds up the blocks of each point, in order. An invocation serves one point.
#extension GL_EXT_scalar_block_layout : require

layout(local_size_x = 64) in;
layout(scalar, binding = 0) buffer ValueBlock { float values[]; };

// Each block has `stride` floats. The points' totals go after those of all blocks.
layout(scalar, push_constant) uniform ShapeBlock { uint points, blocksEach, stride; };

void main() {
    uint point = gl_GlobalInvocationID.x;
    for (uint k = 0u; point < points && k < stride; ++k) {
        precise float total = 0.0f;
        for (uint block = 0u; block < blocksEach; ++block) total += values[(point * blocksEach + block) * stride + k];
        values[(points * blocksEach + point) * stride + k] = total;
    }
}
