// What changes from frame to frame, and the constants of a level. shared/level.ts packs them.

#include "kiln/kernel/baked_light.h"

uniform usampler2D records;
uniform vec4 recordStarts;  // Of the reflections' records, the fires' gains, the fires' lights and the flames.
uniform vec4 groupCounts;   // The number of light groups, and which of them is fire.
uniform vec4
    fireCounts;      // Of gains and of lights, the gain of fires that a texel does not name, and the tallest height.
uniform vec4 clock;  // The seconds of flames and of glitter, and the engine's exposure.

// Tables are integer textures, since not every GPU can bind one of floats beside a filtering sampler.
const int kTableWidth = 1024;

ivec2 inTable(int index) { return ivec2(index % kTableWidth, index / kTableWidth); }

vec4 record(int index) { return uintBitsToFloat(texelFetch(records, inTable(index), 0)); }

vec3 groupWeight(int group) { return record(group).rgb; }

float fireGain(uint shares, uint numbers) {
    float gain = fireCounts.z;
    for (uint k = 0u; k < kFiresPerTexel; ++k) {
        int number = min(int(fireNumber(shares, numbers, k)), int(fireCounts.x) - 1);
        gain += fireShare(shares, k) * (record(int(recordStarts.y) + number).x - fireCounts.z);
    }
    return max(gain, 0.0f);
}
