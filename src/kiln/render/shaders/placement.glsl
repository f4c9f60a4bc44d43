// Morphing, skinning and sway, shared by depth and colour passes so that a shape and its shadow always agree.
// clang-format off
#include "kiln/render/shaders/common.glsl"
#include "kiln/kernel/sway.h"
// clang-format on

layout(location = 0) out vec4 vertexColour;
layout(location = 1) out vec2 mapUvs[kMapCount];  // Each with its texture's transform.

layout(scalar, binding = kSlotVertices) readonly buffer VertexBlock { Vertex vertices[]; };
layout(scalar, binding = kSlotLightmapVertices) readonly buffer LightmapVertexBlock {
    LightmapVertex lightmapVertices[];
};
layout(scalar, binding = kSlotDeforms) readonly buffer DeformBlock { vec4 deforms[]; };
layout(scalar, binding = kSlotPoses) readonly buffer PoseBlock { vec4 poses[]; };
layout(scalar, binding = kSlotDrawn) readonly buffer DrawnBlock { uint drawn[]; };

invariant gl_Position;

#define instance instanceRecords[drawn[gl_InstanceIndex]]

void morph(inout Vertex vertex, uint index) {
    for (uint t = 0u; t < instance.weightCount; ++t) {
        uint offsets = instance.firstTarget + 2u * (t * instance.vertexCount + index);
        vertex.position += poses[instance.firstWeight + t].x * deforms[offsets].xyz;
        vertex.normal += poses[instance.firstWeight + t].x * deforms[offsets + 1u].xyz;
    }
}

mat4 skinOf(uint index) {
    vec4 joints = deforms[instance.firstSkin + 2u * index];
    vec4 weights = deforms[instance.firstSkin + 2u * index + 1u];
    mat4 blend = mat4(0.0f);
    for (int k = 0; k < 4; ++k) {
        uint j = instance.firstJoint + 4u * min(uint(joints[k]), instance.jointCount - 1u);
        blend += weights[k] * mat4(poses[j], poses[j + 1u], poses[j + 2u], poses[j + 3u]);
    }
    return blend;
}

struct PlacedVertex {
    LightmapVertex lit;
    Vertex vertex;
    mat3 linear;
    vec3 position;
};

// Also writes gl_Position and the outputs above.
PlacedVertex placeVertex() {
    LightmapVertex lit = LightmapVertex(uint(gl_VertexIndex), vec2(0.0f), kNone);
    if (instance.firstLightmapVertex != kNone)
        lit = lightmapVertices[instance.firstLightmapVertex + uint(gl_VertexIndex)];
    Vertex vertex = vertices[instance.firstVertex + lit.source];
    morph(vertex, lit.source);
    mat4 matrix = instance.worldFromMesh;
    if (instance.jointCount > 0u) matrix *= skinOf(lit.source);
    vec3 fromFoot = mat3(matrix) * vertex.position;
    if (instance.lean != vec2(0.0f))
        fromFoot += sway(fromFoot, instance.lean, instance.gust, instance.swaySeconds, instance.swayPhase);
    gl_Position = view.clipFromWorld * vec4(matrix[3].xyz + fromFoot, 1.0f);

    vertexColour = instance.tint * vec4(unpackUnorm2x16(vertex.colour[0]), unpackUnorm2x16(vertex.colour[1]));
    for (uint map = 0u; map < kMapCount; ++map) {
        vec3 uv = vec3(drawMaterial.maps[map].uvSet == 1u ? vertex.uv[1] : vertex.uv[0], 1.0f);
        mapUvs[map] = vec2(dot(drawMaterial.maps[map].uRow, uv), dot(drawMaterial.maps[map].vRow, uv));
    }
    return PlacedVertex(lit, vertex, mat3(matrix), matrix[3].xyz + fromFoot);
}
