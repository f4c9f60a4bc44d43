// Light tree (light BVH) sampling: selects one lamp or emitter by a bound on each branch's contribution. After Conty
// Estevez and Kulla, "Importance Sampling of Many Lights with Adaptive Tree Splitting", 2018, without the splitting.
#ifndef KILN_KERNEL_LIGHT_TREE_H
#define KILN_KERNEL_LIGHT_TREE_H

#include "kiln/kernel/random.h"
#include "kiln/kernel/tables.h"
#include "kiln/kernel/warp.h"

KILN_BEGIN_KERNEL

struct SampledLight {
    uint link;  // LightNode::link of the selected leaf.
    float pmf;  // 0 if nothing can light the point.
};

// cos(max(0, a - b)), from the two angles' cosines.
KILN_FN float cosSubClamped(float cosA, float cosB, float sinB) {
    return cosA >= cosB ? 1.0f : cosA * cosB + sineFromCosine(cosA) * sinB;
}

// An estimate of the lux at a point, which is 0 only if the node cannot light it.
KILN_FN float importance(KILN_IN(LightNode) node, vec3 position, vec3 normal) {
    vec3 toCentre = node.centre - position;
    float distanceSquared = dot(toCentre, toCentre);
    float radiusSquared = node.radius * node.radius;
    if (distanceSquared > node.reach * node.reach) return 0.0f;
    float lux = node.candela / max(max(distanceSquared, 0.25f * radiusSquared), 1e-12f);
    if (distanceSquared <= radiusSquared) return lux;

    float inverseDistance = 1.0f / sqrt(distanceSquared);
    float sinBound = node.radius * inverseDistance;
    float cosBound = sineFromCosine(sinBound);
    if (!isProbe(normal)) lux *= max(0.0f, cosSubClamped(dot(normal, toCentre) * inverseDistance, cosBound, sinBound));
    if (node.cosSpread <= -1.0f) return lux;

    float cosOffAxis = -dot(node.axis, toCentre) * inverseDistance;
    float cosOutside = cosSubClamped(cosOffAxis, node.cosSpread, sineFromCosine(node.cosSpread));
    float cosLeaving = cosSubClamped(cosOutside, cosBound, sinBound);
    return cosLeaving < node.cosCutoff ? 0.0f : lux * cosLeaving;
}

// The probability of going to the first of the two nodes at `link`. Negative if neither can light the point.
KILN_FN float firstChildProbability(KILN_IN(Tables) scene, uint link, vec3 position, vec3 normal) {
    float first = importance(lightNodeAt(scene, link), position, normal);
    float second = importance(lightNodeAt(scene, link + 1u), position, normal);
    if (second <= 0.0f) return first > 0.0f ? 1.0f : -1.0f;
    return first / (first + second);
}

KILN_FN SampledLight rootOfLightTree(KILN_IN(Tables) scene) {
    SampledLight root = {lightNodeAt(scene, 0u).link, 1.0f};
    return root;
}

KILN_FN bool isStillInTree(SampledLight selected) { return selected.link <= kLeafIndexMask && selected.pmf > 0.0f; }

// Goes down one level, with the firstChildProbability there. Remaps `u` as `choose` does, but by arithmetic, since a
// CPU could not predict the branch.
KILN_FN void descendLightTree(KILN_IN(Tables) scene, float probability, KILN_INOUT(SampledLight) selected,
                              KILN_INOUT(float) u) {
    uint second = uint(u >= probability);
    float chance = mix(probability, 1.0f - probability, float(second));
    u = min((u - probability * float(second)) / chance, kBelowOne);
    selected.pmf *= probability < 0.0f ? 0.0f : chance;
    selected.link = lightNodeAt(scene, selected.link + second).link;
}

// Remaps `u` to [0, 1), so that it can be reused.
KILN_FN SampledLight sampleLightTree(KILN_IN(Tables) scene, vec3 position, vec3 normal, KILN_INOUT(float) u) {
    SampledLight selected = rootOfLightTree(scene);
    while (isStillInTree(selected))
        descendLightTree(scene, firstChildProbability(scene, selected.link, position, normal), selected, u);
    return selected;
}

// The probability that sampleLightTree ends at the leaf that `bitTrail` leads to.
KILN_FN float lightTreePmf(KILN_IN(Tables) scene, vec3 position, vec3 normal, uint bitTrail) {
    float pmf = 1.0f;
    for (uint link = lightNodeAt(scene, 0u).link; link <= kLeafIndexMask; bitTrail >>= 1u) {
        float probability = firstChildProbability(scene, link, position, normal);
        if (probability < 0.0f) return 0.0f;
        pmf *= (bitTrail & 1u) == 0u ? probability : 1.0f - probability;
        link = lightNodeAt(scene, link + (bitTrail & 1u)).link;
    }
    return pmf;
}

KILN_END_KERNEL

#endif
