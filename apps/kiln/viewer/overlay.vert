#version 460
#extension GL_EXT_scalar_block_layout : require

struct Vertex {
    vec2 position;
    vec2 uv;
    uint colour;
};

layout(scalar, binding = 0) readonly buffer VertexBlock { Vertex vertices[]; };
layout(push_constant) uniform Constants { vec2 size; };
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 colour;

void main() {
    uv = vertices[gl_VertexIndex].uv;
    colour = unpackUnorm4x8(vertices[gl_VertexIndex].colour);
    gl_Position = vec4(2.0f * vertices[gl_VertexIndex].position / size - 1.0f, 0.0f, 1.0f);
}
