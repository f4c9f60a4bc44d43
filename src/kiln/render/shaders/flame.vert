#version 460
// An instance is a fire, and each six of its vertices are one of its quads.

#include "kiln/render/shaders/common.glsl"
#include "kiln/render/shaders/flame_look.glsl"

#define VARYING out
#include "kiln/render/shaders/flame_varyings.glsl"

layout(scalar, binding = kSlotDrawn) readonly buffer DrawnBlock { uint drawn[]; };
layout(scalar, binding = kSlotFlames) readonly buffer FlameBlock { Flame flames[]; };

void main() {
    Flame flame = flames[drawn[gl_InstanceIndex]];
    uint quad = uint(gl_VertexIndex) / 6u;
    gl_Position = vec4(0.0f, 0.0f, -1.0f, 1.0f);
    if (quad >= quadCount(flame)) return;

    uint k = uint(gl_VertexIndex) % 6u;
    vec2 corner = vec2(k == 1u || k == 2u || k == 4u ? 1.0f : -1.0f, k == 2u || k >= 4u ? 1.0f : 0.0f);
    vec3 towardsEye = flameTowardsEye(flame, view.eye, frame.fire.maxHeight);
    mat4 clip = view.clipFromWorld;
    float pixelMetres = 2.0f * abs((clip * vec4(flame.foot, 1.0f)).w) /
                        (frame.pictureRows * length(vec3(clip[0].y, clip[1].y, clip[2].y)));
    FlameVertex vertex =
        flameVertex(flame, quad, corner, towardsEye, frame.fire.maxHeight, frame.fire.seconds, pixelMetres);
    gl_Position = clip * vec4(flame.foot + vertex.metres, 1.0f);

    FlameFragment f = fragmentAt(flame, vertex, towardsEye, frame.fire.maxHeight, frame.fire.seconds, view.exposure);
    uv = f.uv;
    part = f.part;
    glow = f.glow;
    shape = f.shape;
    moment = f.moment;
}
