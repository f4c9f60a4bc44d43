// Parallax-corrected (box-projected) reflection probes, blended over the sky.
layout(binding = kSlotReflections) uniform sampler2DArray reflections;

// Each level's outer texels lie on the octahedral map's edges.
vec3 readLevel(uint probe, vec2 at, float level) {
    float side = float(kReflectionSide) * exp2(-level);
    return textureLod(reflections, vec3(0.5f + at * (0.5f - 0.5f / side), float(probe)), level).rgb;
}

vec3 readReflection(uint probe, vec3 direction, float roughness) {
    float level = roughness * float(kReflectionLevels - 1);
    vec2 at = toOctahedron(direction);
    return frame.reflections[probe].nits *
           mix(readLevel(probe, at, floor(level)), readLevel(probe, at, ceil(level)), fract(level));
}

// From the probe to where the ray leaves its box.
vec3 projectedOnBox(ReflectionRecord probe, vec3 direction) {
    vec3 from = clamp(worldPosition, probe.low, probe.high);
    vec3 toWalls =
        abs(mix(probe.low, probe.high, greaterThan(direction, vec3(0.0f))) - from) / max(abs(direction), 1e-6f);
    return from - direction * largest(-toWalls) - probe.position;
}

// Reflection normalisation: a probe may have been captured in brighter light, so it is dimmed by the ratio of
// `bakedLux`, unless negative, to its own irradiance (Lazarov, "Getting More Physical in Call of Duty: Black Ops II",
// 2013).
vec3 reflectedNits(vec3 direction, vec3 normal, float roughness, float bakedLux) {
    vec3 nits = vec3(0.0f);
    float probesLux = 0.0f;
    float total = 0.0f;
    for (uint i = view.purpose == kForReflection ? 1u : frame.reflectionCount; i-- > 0u;) {
        ReflectionRecord probe = frame.reflections[i];
        float fade = 0.15f * largest(probe.high - probe.low);
        float weight =
            i == 0u
                ? 1.0f - total
                : 1.0f - smoothstep(0.0f, fade, distance(worldPosition, clamp(worldPosition, probe.low, probe.high)));
        if (weight <= 0.0f || probe.nits == 0.0f) continue;
        nits += weight *
                readReflection(
                    i, i == 0u ? direction : mix(normalize(projectedOnBox(probe, direction)), direction, roughness),
                    roughness);
        probesLux +=
            weight * kPi * probe.nits * luminance(readLevel(i, toOctahedron(normal), float(kReflectionLevels - 1)));
        total += weight;
    }
    return nits * (bakedLux >= 0.0f && bakedLux * total < probesLux ? bakedLux / probesLux : 1.0f / max(total, 1.0f));
}
