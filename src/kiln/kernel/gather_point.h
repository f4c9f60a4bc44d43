// The input and output of a gather: a texel, vertex or probe, and the light summed there.
#ifndef KILN_KERNEL_GATHER_POINT_H
#define KILN_KERNEL_GATHER_POINT_H

#include "kiln/kernel/dialect.h"

KILN_BEGIN_KERNEL

// The values of GatherPass.
KILN_CONST uint kPassDirect = 0u;
KILN_CONST uint kPassPaths = 1u;
KILN_CONST uint kPassShadow = 2u;
KILN_CONST uint kPassOcclusion = 3u;

// Even samples light the front and odd ones the back, as for a leaf card.
KILN_CONST uint kPointTwoSided = 1u;

// Points whose keys differ only in these low bits share a sequence. The flags' upper bits are their offsets in it.
KILN_CONST uint kPointRankBits = 10u;
KILN_CONST uint kPointOffsetShift = 8u;

// A point with a normal and no faceNormal is a view. Its paths leave its position along normal ± halfU ± halfV, and
// return pi times the radiance.
struct GatherPoint {
    vec3 position;  // On the surface, or above it.
    uint key;       // Seeds this point's random numbers.
    vec3 normal;    // The shading normal. Zero at a probe, as is faceNormal.
    uint flags;
    vec3 faceNormal;
    float rayOffset;  // Rays start this far off the face.
    vec3 halfU;       // Samples spread over position ± halfU ± halfV, by a tent filter.
    vec3 halfV;
};

KILN_FN bool isTwoSided(KILN_IN(GatherPoint) point) { return (point.flags & kPointTwoSided) != 0u; }

// A sum over samples, for one point and one light group.
struct LightSum {
    vec3 lux;
    vec3 moment;  // The sum of brightness times incoming direction.
};

KILN_END_KERNEL

#endif
