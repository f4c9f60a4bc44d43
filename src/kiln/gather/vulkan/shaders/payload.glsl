// What the driver's ray tracing carries between its shaders.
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

// In a hit shader. Geometry 0 is the opaque triangles, and 1 the rest.
#define KILN_HIT(weights) Hit(gl_GeometryIndexEXT* slice.opaqueTriangles + gl_PrimitiveID, gl_HitTEXT, weights)
