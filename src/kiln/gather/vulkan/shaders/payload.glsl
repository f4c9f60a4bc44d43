// The ray payload of the ray-tracing pipeline.
#extension GL_EXT_ray_tracing : require

#include "scene.glsl"

const uint kSeekClosest = 0u;
const uint kSeekAny = 1u;
const uint kSeekTies = 2u;  // Visits every hit, and keeps the best.

struct Payload {
    Hit hit;
    uint seeks;
    bool filtered;
};

// See ScenePieces::triangleTable.
layout(std430, binding = kBindingLeafTriangles) readonly buffer PieceBlock { uint triangleTable[]; };

// Geometry 0 is a piece's opaque triangles, and 1 the rest. See ScenePieces::instances for `custom`.
Hit hitOf(uint custom, uint piece, uint geometry, uint primitive, float distance, vec2 barycentrics) {
    uint instance = hasInstances() && custom > 1u ? custom - 1u : 0u;
    uint triangle = instance != 0u ? instanceAt(sceneTables(), instance).firstTriangle + primitive
                    : custom == 0u ? geometry * job.opaqueTriangles + primitive
                                   : triangleTable[triangleTable[2u * piece + geometry] + primitive];
    return Hit(triangle, distance, barycentrics, instance);
}

// The current Hit, in a closest-hit or any-hit shader.
#define KILN_HIT(barycentrics) \
    hitOf(gl_InstanceCustomIndexEXT, gl_InstanceID, gl_GeometryIndexEXT, gl_PrimitiveID, gl_HitTEXT, barycentrics)
