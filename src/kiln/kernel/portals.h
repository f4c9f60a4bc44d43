// Sky portals: rectangles over the openings through which a room sees the sky. They only guide samples, which multiple
// importance sampling then weighs, so one that is misplaced costs noise and never light.
#ifndef KILN_KERNEL_PORTALS_H
#define KILN_KERNEL_PORTALS_H

#include "kiln/kernel/random.h"
#include "kiln/kernel/tables.h"
#include "kiln/kernel/warp.h"

KILN_BEGIN_KERNEL

// Portals follow the marginal CDF in `skyRows`.
KILN_CONST uint kPortalFloats = 15u;

struct Portal {
    vec3 low;  // It serves only the points in this box.
    vec3 high;
    vec3 centre;
    vec3 halfU;  // At right angles to halfV. Their cross product points outdoors.
    vec3 halfV;
};

KILN_FN vec3 portalVector(KILN_IN(Tables) scene, uint portal, uint member) {
    uint i = scene.constants.skyHeight + portal * kPortalFloats + 3u * member;
    return vec3(skyRowAt(scene, i), skyRowAt(scene, i + 1u), skyRowAt(scene, i + 2u));
}

KILN_FN bool portalServes(KILN_IN(Tables) scene, uint i, vec3 position) {
    return largest(max(portalVector(scene, i, 0u) - position, position - portalVector(scene, i, 1u))) <= 0.0f;
}

KILN_FN Portal portalAt(KILN_IN(Tables) scene, uint i) {
    Portal portal = {portalVector(scene, i, 0u), portalVector(scene, i, 1u), portalVector(scene, i, 2u),
                     portalVector(scene, i, 3u), portalVector(scene, i, 4u)};
    return portal;
}

// Roughly in proportion to its projected solid angle.
KILN_FN float portalImportance(KILN_IN(Portal) portal, vec3 position, vec3 normal) {
    vec3 way = portal.centre - position;
    float rangeSquared = dot(way, way) + dot(portal.halfU, portal.halfU) + dot(portal.halfV, portal.halfV);
    float range = sqrt(rangeSquared);
    float height = dot(way, normal) + abs(dot(portal.halfU, normal)) + abs(dot(portal.halfV, normal));
    return max(0.0f, dot(way, cross(portal.halfU, portal.halfV)) / (rangeSquared * range)) *
           (isProbe(normal) ? 1.0f : clamp(height / range, 0.0f, 1.0f));
}

// The solid-angle pdf of a uniform point on it. 0 if the ray does not go out through it.
KILN_FN float portalPdf(KILN_IN(Portal) portal, vec3 position, vec3 direction) {
    vec3 area = 4.0f * cross(portal.halfU, portal.halfV);
    float facing = dot(direction, area);
    if (facing <= 1e-3f * length(area)) return 0.0f;
    float range = dot(portal.centre - position, area) / facing;
    vec3 offset = position + direction * range - portal.centre;
    bool through = range > 0.0f && abs(dot(offset, portal.halfU)) <= dot(portal.halfU, portal.halfU) &&
                   abs(dot(offset, portal.halfV)) <= dot(portal.halfV, portal.halfV);
    return through ? range * range / facing : 0.0f;
}

// The pdf of samplePortals. Negative if no portal serves the point.
KILN_FN float portalsPdf(KILN_IN(Tables) scene, vec3 position, vec3 normal, vec3 direction) {
    float sum = 0.0f;
    float total = 0.0f;
    for (uint i = 0u; i < scene.constants.portalCount; ++i) {
        if (!portalServes(scene, i, position)) continue;
        Portal portal = portalAt(scene, i);
        float weight = portalImportance(portal, position, normal);
        sum += weight * portalPdf(portal, position, direction);
        total += weight;
    }
    return total > 0.0f ? sum / total : -1.0f;
}

// A direction through a portal, which weighted reservoir sampling selects. Zero if none serves the point.
KILN_FN vec3 samplePortals(KILN_IN(Tables) scene, vec3 position, vec3 normal, vec2 u) {
    uint selected = kNone;
    float choice = u.x;
    float total = 0.0f;
    for (uint i = 0u; i < scene.constants.portalCount; ++i) {
        if (!portalServes(scene, i, position)) continue;
        float weight = portalImportance(portalAt(scene, i), position, normal);
        if (weight <= 0.0f) continue;
        total += weight;
        if (choose(choice, weight / total)) selected = i;
    }
    if (selected == kNone) return vec3(0.0f);
    Portal portal = portalAt(scene, selected);
    return normalize(portal.centre - position + portal.halfU * (2.0f * choice - 1.0f) +
                     portal.halfV * (2.0f * u.y - 1.0f));
}

KILN_END_KERNEL

#endif
