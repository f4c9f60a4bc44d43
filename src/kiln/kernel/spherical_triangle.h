// Solid-angle sampling of triangles (Arvo, "Stratified Sampling of Spherical Triangles", 1995), in half angles so that
// it needs only one arctangent (Van Oosterom and Strackee, "The Solid Angle of a Plane Triangle", 1983).
#ifndef KILN_KERNEL_SPHERICAL_TRIANGLE_H
#define KILN_KERNEL_SPHERICAL_TRIANGLE_H

#include "kiln/kernel/precision.h"

KILN_BEGIN_KERNEL

// Below this many steradians, rounding spoils the samples, and sampling by area is as good.
KILN_CONST float kMinSampledSolidAngle = 1e-3f;

struct SphericalTriangle {
    vec3 a;  // Unit vectors.
    vec3 b;
    vec3 c;
    float solidAngle;
};

KILN_FN vec3 safeNormalize(vec3 v) { return v / sqrt(max(dot(v, v), 1e-30f)); }

// The corners are measured from the point of view.
KILN_FN SphericalTriangle projectTriangle(vec3 a, vec3 b, vec3 c) {
    SphericalTriangle t = {safeNormalize(a), safeNormalize(b), safeNormalize(c), 0.0f};
    float volume = abs(dot(t.a, cross(t.b - t.a, t.c - t.a)));
    t.solidAngle = 4.0f * kPi * atan2Turns(1.0f + dot(t.a, t.b) + dot(t.a + t.b, t.c), volume);
    return t;
}

// The unit tangent at `from` of the great circle through `to`.
KILN_FN vec3 tangentTowards(vec3 from, vec3 to) { return safeNormalize((to - from) - from * dot(from, to - from)); }

// The pdf is 1 / solidAngle.
KILN_FN vec3 sampleSphericalTriangle(KILN_IN(SphericalTriangle) t, vec2 u) {
    // The point of the edge from a to c that cuts off u.x of the solid angle.
    vec2 halfArea = cosSinOfTurns(u.x * t.solidAngle / (4.0f * kPi));
    vec3 along = tangentTowards(t.a, t.c);
    float x = halfArea.x * abs(dot(t.b, cross(t.a, along))) - halfArea.y * dot(t.b, along);
    float y = halfArea.y * (1.0f + dot(t.a, t.b));
    vec3 cut = safeNormalize(t.a * (x * x - y * y) + along * (2.0f * x * y));

    float oneMinusCos = 0.5f * u.y * dot(cut - t.b, cut - t.b);
    return t.b * (1.0f - oneMinusCos) + tangentTowards(t.b, cut) * sqrt(max(0.0f, oneMinusCos * (2.0f - oneMinusCos)));
}

KILN_END_KERNEL

#endif
