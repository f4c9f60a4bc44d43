// What the host and the gather shaders agree on.
#ifndef KILN_GATHER_VULKAN_INTERFACE_H
#define KILN_GATHER_VULKAN_INTERFACE_H

#include "kiln/kernel/shadow_passes.h"

KILN_BEGIN_KERNEL

KILN_CONST uint kWorkgroupSize = 64u;

// The scene's tables take the bindings before these.
KILN_CONST uint kBindingNodes = 12u;
KILN_CONST uint kBindingLeafTriangles = 13u;
KILN_CONST uint kBindingCacheInstances = 14u;
KILN_CONST uint kBindingCacheTriangles = 15u;
KILN_CONST uint kBindingCacheLux = 16u;
KILN_CONST uint kBindingPoints = 17u;
KILN_CONST uint kBindingStates = 18u;
KILN_CONST uint kBindingSums = 19u;
KILN_CONST uint kBindingStats = 20u;
KILN_CONST uint kBindingLists = 21u;
KILN_CONST uint kBindingCounters = 22u;
KILN_CONST uint kBindingCount = 23u;

// Scene features. The shaders are specialised on these, so that a scene pays no registers for those it lacks.
KILN_CONST uint kHasSuns = 1u;
KILN_CONST uint kHasLightTree = 2u;
KILN_CONST uint kHasEmitters = 4u;
KILN_CONST uint kHasSkyPicture = 8u;
KILN_CONST uint kHasNonOpaque = 16u;
KILN_CONST uint kHasTranslucent = 32u;
KILN_CONST uint kHasGroups = 64u;
KILN_CONST uint kHasTransmission = 128u;
KILN_CONST uint kHasPortals = 256u;
KILN_CONST uint kHasAreaLights = 512u;
KILN_CONST uint kHasInstances = 1024u;

KILN_CONST uint kBvhMaxDepth = 48u;
KILN_CONST uint kBvhLeafTriangles = 3u;
KILN_CONST uint kBvhNodeShift = 24u;

// Eight slots, whose boxes are rounded outwards to a grid of 256 planes along each axis. See WideNode for their order.
// A node with no `steps` is an instance: firstTriangle is its index, and firstChild the root of its prototype.
struct BvhNode {
    vec3 corner;    // The grid's origin.
    uint contents;  // Three bits a slot, one for each triangle. From kBvhNodeShift, a bit for each inner node.
    uint firstChild;
    uint firstTriangle;
    uvec2 steps;      // The grid's spacing in x, y and z, as the upper 16 bits of floats.
    uvec4 planes[3];  // For each axis, a byte for each slot's low side, and then one for each high side.
};

// The w of the first corner is the triangle's index, as bits.
struct LeafTriangle {
    vec4 corners[3];
};

// The push constants of one dispatch, in which a range of the unfinished blocks each take up to `steps` steps.
struct DispatchConstants {
    SceneConstants scene;
    uint opaqueTriangles;
    uint cachePageSize;  // 0 without a cache.
    uint firstSample;
    uint sampleCount;
    uint seed;
    uint maxBounces;
    uint batchSize;
    uint blockSize;  // See Sweeper::blockSize.
    uint pass;
    uint argument;  // GatherJob::light, or for occlusion the bits of its reachMetres.
    uint atProbes;
    uint listRead;     // Where the list of unfinished blocks begins, or kNone if all are.
    uint listWritten;  // Where the next sweep's list begins.
    uint firstBlock;
    uint blockCount;
    uint steps;
};

KILN_END_KERNEL

#endif
