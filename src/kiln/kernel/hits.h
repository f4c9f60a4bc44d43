// Rays, and the geometry of their hits.
#ifndef KILN_KERNEL_HITS_H
#define KILN_KERNEL_HITS_H

#include "kiln/kernel/tables.h"

KILN_BEGIN_KERNEL

// Further than anything in a scene, with a square that is still finite.
KILN_CONST float kFar = 1e18f;

// Bounds the rounding error of a position or a distance, as a fraction of its size: 16 units in the last place.
KILN_CONST float kRounding = 1.0f / 524288.0f;

// What an any-hit query finds along a ray.
KILN_CONST uint kRayClear = 0u;
KILN_CONST uint kRayFiltered = 1u;  // Translucent surfaces, and nothing else.
KILN_CONST uint kRayBlocked = 2u;

struct Ray {
    vec3 origin;
    float start;
    vec3 direction;  // Unit length.
    float end;
};

struct Hit {
    uint triangle;  // Or kNone.
    float distance;
    vec2 barycentrics;
    uint instance;  // 0 for a flattened triangle.
};

// A triangle's plane in the scene's space. See PackedTriangle.
struct Plane {
    vec3 normal;
    float offset;
    float rayOffset;
};

// A driver that knows of none defines this as false, so that their code is left out.
#ifndef KILN_MAY_HAVE_INSTANCES
#define KILN_MAY_HAVE_INSTANCES true
#endif

// A direction in an instance's prototype. It is not normalised, so distances along it stay the same.
KILN_FN vec3 inPrototype(KILN_IN(PackedInstance) instance, vec3 direction) {
    return vec3(dot(instance.rows[0], direction), dot(instance.rows[1], direction), dot(instance.rows[2], direction));
}

KILN_FN Plane planeOf(KILN_IN(Tables) scene, uint triangleIndex, uint instanceIndex) {
    KILN_IN(PackedTriangle) triangle = triangleAt(scene, triangleIndex);
    Plane plane = {triangle.normal, triangle.planeOffset, triangle.rayOffset};
    if (!KILN_MAY_HAVE_INSTANCES || instanceIndex == 0u) return plane;
    KILN_IN(PackedInstance) instance = instanceAt(scene, instanceIndex);
    vec3 normal =
        instance.rows[0] * plane.normal.x + instance.rows[1] * plane.normal.y + instance.rows[2] * plane.normal.z;
    float scale = 1.0f / max(length(normal), 1e-30f);
    plane.normal = normal * scale;
    plane.offset = plane.offset * scale + dot(plane.normal, instance.centre);
    plane.rayOffset = instance.rayOffset;
    return plane;
}

// The distance up to which another hit ties with `hit`, being the same but for rounding.
KILN_FN float tieLimit(KILN_IN(Ray) ray, Hit hit) {
    return hit.distance + kRounding * (hit.distance + largest(abs(ray.origin))) + 1e-30f;
}

// The same ray, from just past a hit.
KILN_FN Ray continuePast(Ray ray, Hit hit) {
    ray.start = tieLimit(ray, hit);
    return ray;
}

KILN_FN bool hitsFront(KILN_IN(Tables) scene, KILN_IN(Ray) ray, Hit hit) {
    return dot(planeOf(scene, hit.triangle, hit.instance).normal, ray.direction) < 0.0f;
}

// Whether `hit`, which is within the tie limit of `best`, takes its place. Between surfaces in one plane a front side
// wins, and then the lower index, so that neither rounding nor the order of traversal decides.
KILN_FN bool isBetterHit(KILN_IN(Tables) scene, KILN_IN(Ray) ray, Hit hit, Hit best) {
    if (best.triangle == kNone || tieLimit(ray, hit) < best.distance) return true;
    bool front = hitsFront(scene, ray, hit);
    if (front != hitsFront(scene, ray, best)) return front;
    return hit.instance != best.instance ? hit.instance < best.instance : hit.triangle < best.triangle;
}

KILN_END_KERNEL

#endif
