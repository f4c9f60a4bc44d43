// What the host and the gather shaders agree on.
#ifndef KILN_GATHER_VULKAN_INTERFACE_H
#define KILN_GATHER_VULKAN_INTERFACE_H

#include "kiln/kernel/shadow_passes.h"

KILN_BEGIN_KERNEL

KILN_CONST uint kGroupSize = 64u;

// The scene's tables take the bindings before these.
KILN_CONST uint kBindingNodes = 10u;
KILN_CONST uint kBindingLeafTriangles = 11u;
KILN_CONST uint kBindingCacheTriangles = 12u;
KILN_CONST uint kBindingCacheLux = 13u;
KILN_CONST uint kBindingPoints = 14u;
KILN_CONST uint kBindingStates = 15u;
KILN_CONST uint kBindingSums = 16u;
KILN_CONST uint kBindingMeasures = 17u;
KILN_CONST uint kBindingLists = 18u;
KILN_CONST uint kBindingTally = 19u;
KILN_CONST uint kBindingCount = 20u;

// What a scene has. The shaders are specialised on these, so that it pays no registers for the rest.
KILN_CONST uint kHasSuns = 1u;
KILN_CONST uint kHasLightTree = 2u;
KILN_CONST uint kHasEmitters = 4u;
KILN_CONST uint kHasSkyPicture = 8u;
KILN_CONST uint kHasPorous = 16u;
KILN_CONST uint kHasTranslucent = 32u;
KILN_CONST uint kHasGroups = 64u;

// A child is a node's index, or this bit with a count of triangles and the first of them.
KILN_CONST uint kBvhLeaf = 0x80000000u;
KILN_CONST uint kBvhCountShift = 28u;
KILN_CONST uint kBvhFirstMask = 0x0fffffffu;
KILN_CONST uint kBvhMaxDepth = 48u;

// A binary node holds its children's boxes, so that one fetch of four vectors tests both.
// The w of `low` is the child, as bits.
struct BvhNode {
    vec4 low[2];
    vec4 high[2];
};

// The w of the first corner is the triangle's index, as bits.
struct LeafTriangle {
    vec4 corners[3];
};

// One dispatch: each of a range of the unfinished points takes up to `steps` steps.
struct Slice {
    SceneConstants scene;
    uint opaqueTriangles;
    uint cachePageSize;  // 0 without a cache.
    uint firstSample;
    uint sampleCount;
    uint seed;
    uint maxBounces;
    uint runLength;
    uint pass;
    uint light;
    float reachMetres;
    uint atProbes;
    uint listRead;     // Where the list of unfinished points begins, or kNone if all are.
    uint listWritten;  // Where the next sweep's does.
    uint firstPoint;
    uint pointCount;
    uint steps;
};

KILN_END_KERNEL

#endif
