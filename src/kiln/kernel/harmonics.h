// Real spherical harmonics of bands 0 to 2, in world axes and with all signs positive.
#ifndef KILN_KERNEL_HARMONICS_H
#define KILN_KERNEL_HARMONICS_H

#include "kiln/kernel/dialect.h"

KILN_BEGIN_KERNEL

KILN_CONST uint kHarmonics = 9u;

// In the order 1, y, z, x, xy, yz, 3z² - 1, xz, x² - y². `d` is a unit vector.
KILN_FN float harmonic(uint index, vec3 d) {
    switch (index) {
        case 0u: return 0.28209479f;
        case 1u: return 0.48860251f * d.y;
        case 2u: return 0.48860251f * d.z;
        case 3u: return 0.48860251f * d.x;
        case 4u: return 1.09254843f * d.x * d.y;
        case 5u: return 1.09254843f * d.y * d.z;
        case 6u: return 0.31539157f * (3.0f * d.z * d.z - 1.0f);
        case 7u: return 1.09254843f * d.x * d.z;
        default: return 0.54627422f * (d.x * d.x - d.y * d.y);
    }
}

// Turns a coefficient of radiance into one of irradiance (Ramamoorthi and Hanrahan, "An Efficient Representation for
// Irradiance Environment Maps", 2001).
KILN_FN float cosineLobe(uint index) { return kPi * (index == 0u ? 1.0f : index < 4u ? 2.0f / 3.0f : 0.25f); }

KILN_END_KERNEL

#endif
