// Reads baked light: lightmaps, reflections, and a grid of spherical-harmonic irradiance probes weighted by visibility.
layout(binding = kSlotLightmaps) uniform sampler2DArray lightmaps;
layout(binding = kSlotExtraMaps) uniform sampler2DArray extraMaps;
layout(binding = kSlotProbeVisibility) uniform sampler2D probeVisibility;
layout(binding = kSlotBakedReflections) uniform sampler2D bakedReflections;
layout(scalar, binding = kSlotSpecularRecords) readonly buffer SpecularBlock { vec4 specularRecords[]; };
layout(scalar, binding = kSlotProbes) readonly buffer ProbeBlock { vec4 probes[]; };
layout(scalar, binding = kSlotProbeFires) readonly buffer ProbeFireBlock { uvec2 probeFires[]; };
layout(scalar, binding = kSlotProbeTree) readonly buffer ProbeTreeBlock { uint probeTree[]; };
layout(scalar, binding = kSlotFireGains) readonly buffer GainBlock { float fireGains[]; };

struct BakedLight {
    vec3 lux;
    vec3 fireLux;  // At most this much of it is firelight.
};

bool hasLightmap() { return pageAndMirror.x != kNone; }
bool hasProbes() { return frame.baked.probeSpacing > 0.0f; }

vec4 readPage(sampler2DArray pages, uint first) {
    return textureLod(pages, vec3(lightmapUv, float(first + (pageAndMirror.x & 0xffffu))), 0.0f);
}

// Reflection probes are kept for many frames, so they see fires at their mean.
bool flickers(uint group) { return group == frame.baked.fireGroup && view.purpose != kForReflection; }

float fireGain(uint shares, uint numbers) {
    float gain = frame.fire.restGain;
    for (uint k = 0u; k < kFiresPerTexel; ++k) {
        uint number = min(fireNumber(shares, numbers, k), frame.fire.gainCount - 1u);
        gain += fireShare(shares, k) * (fireGains[number] - frame.fire.restGain);
    }
    return max(gain, 0.0f);
}

// Fire indices cannot be interpolated, so this filters the gains of four texels bilinearly.
float lightmapFireGain() {
    if (frame.baked.firstFireShares == kNone || frame.baked.firstFireNumbers == kNone) return frame.fire.restGain;
    ivec2 size = textureSize(extraMaps, 0).xy;
    vec2 at = lightmapUv * vec2(size) - 0.5f;
    uint page = pageAndMirror.x & 0xffffu;
    float gain = 0.0f;
    for (int k = 0; k < 4; ++k) {
        vec2 far = vec2(k & 1, k >> 1);
        vec2 weights = mix(1.0f - fract(at), fract(at), far);
        ivec2 texel = clamp(ivec2(floor(at) + far), ivec2(0), size - 1);
        gain += weights.x * weights.y *
                fireGain(packUnorm4x8(texelFetch(extraMaps, ivec3(texel, frame.baked.firstFireShares + page), 0)),
                         packUnorm4x8(texelFetch(extraMaps, ivec3(texel, frame.baked.firstFireNumbers + page), 0)));
    }
    return gain;
}

BakedLight lightmapLight(vec3 surfaceNormal, vec3 normal) {
    float scale = frame.baked.luxScale;
    if (frame.baked.firstDirection != kNone)
        scale *= directionalFactor(readPage(extraMaps, frame.baked.firstDirection), surfaceNormal, normal);
    BakedLight light = BakedLight(vec3(0.0f), vec3(0.0f));
    for (uint group = 0u; group < frame.baked.groupCount; ++group) {
        vec3 lux = readPage(lightmaps, group * frame.baked.pageCount).rgb * frame.groupWeights[group] * scale;
        if (flickers(group)) light.fireLux = lux *= lightmapFireGain();
        light.lux += lux;
    }
    return light;
}

float hiddenFraction(int probe, vec3 fromProbe) {
    vec2 at = (toOctahedron(fromProbe) * 0.5f + 0.5f) * float(kWallMapSide - 1);
    int columns = textureSize(probeVisibility, 0).x / kWallMapSide;
    ivec2 tile = ivec2(probe % columns, probe / columns) * kWallMapSide;
    float hidden = 0.0f;
    for (int k = 0; k < 4; ++k) {
        ivec2 texel = min(ivec2(at), kWallMapSide - 2) + ivec2(k & 1, k >> 1);
        vec2 weights = 1.0f - abs(at - vec2(texel));
        hidden += weights.x * weights.y * hiddenBy(texelFetch(probeVisibility, tile + texel, 0), fromProbe);
    }
    return hidden;
}

int probeOfCell(vec3 cell) {
    vec3 counts = frame.baked.probeCounts;
    cell = min(cell, counts - 1.0f);
    return int((cell.z * counts.y + cell.y) * counts.x + cell.x);
}

// The finest cube of eight probes round a point.
struct ProbeCube {
    vec3 low;     // In steps of its own level.
    float scale;  // Those steps to a cell.
    uint entry;   // In the tree, or 0 for a cube of the grid.
};

ProbeCube cubeAround(vec3 point) {
    vec3 counts = frame.baked.probeCounts;
    ProbeCube cube = ProbeCube(max(min(floor(point), counts - 2.0f), 0.0f), 1.0f, 0u);
    if (frame.baked.probeCount > uint(counts.x * counts.y * counts.z)) cube.entry = probeTree[probeOfCell(cube.low)];
    while (cube.entry != 0u && cube.entry < kProbeLeaf) {
        cube.scale *= 2.0f;
        vec3 far = step(2.0f * cube.low + 1.0f, point * cube.scale);
        cube.low = 2.0f * cube.low + far;
        cube.entry = probeTree[cube.entry + uint(far.x + 2.0f * far.y + 4.0f * far.z)];
    }
    return cube;
}

// The light probes round a point, blended.
struct ProbeBlend {
    vec3 radiance[kHarmonics];
    mat3x4 reflections;  // Each corner's reflection probe,
    mat3x4 weights;      // and its weight.
};

// The small normal bias keeps a surface that is in a probe's visibility map from hiding itself.
ProbeBlend blendProbes(vec3 surfaceNormal) {
    vec3 counts = frame.baked.probeCounts;
    vec3 point = clamp((worldPosition - frame.baked.firstProbe) / frame.baked.probeSpacing, vec3(-0.5f), counts - 0.5f);
    vec3 clamped = clamp(point, vec3(0.0f), counts - 1.0f);
    ProbeCube cube = cubeAround(clamped);
    point = point * cube.scale - cube.low + 0.02f * surfaceNormal;
    vec3 along = clamped * cube.scale - cube.low;
    ProbeBlend blend;
    blend.reflections = blend.weights = mat3x4(0.0f);
    for (uint i = 0u; i < kHarmonics; ++i) blend.radiance[i] = vec3(0.0f);
    float total = 0.0f;
    for (int corner = 0; corner < 8; ++corner) {
        vec3 far = min(vec3(corner & 1, corner >> 1 & 1, corner >> 2), counts - 1.0f);
        int probe = cube.entry == 0u ? probeOfCell(cube.low + far) : int(probeTree[cube.entry - kProbeLeaf + corner]);
        uint first = uint(probe) * kHarmonics;
        vec3 offset = vec3(probes[first].w, probes[first + 1u].w, probes[first + 2u].w);
        float hidden = probes[first + 3u].w > 0.0f ? hiddenFraction(probe, point - far - offset) : 1.0f;
        float weight = probeWeight(mix(1.0f - along, along, far), hidden);
        blend.reflections[corner / 4][corner % 4] = probes[first + 4u].w;
        blend.weights[corner / 4][corner % 4] = weight;
        for (uint group = 0u; group < frame.baked.groupCount; ++group) {
            vec3 weights = weight * frame.groupWeights[group];
            if (flickers(group)) weights *= fireGain(probeFires[probe].x, probeFires[probe].y);
            for (uint i = 0u; i < kHarmonics; ++i) blend.radiance[i] += weights * probes[first + i].rgb;
            first += kHarmonics * frame.baked.probeCount;
        }
        total += weight;
    }
    for (uint i = 0u; i < kHarmonics; ++i) blend.radiance[i] /= total;
    return blend;
}

vec4 kilnSpecularRecord(int index) { return specularRecords[index]; }

vec3 kilnReflectionTexel(vec2 texels) {
    return textureLod(bakedReflections, texels / vec2(textureSize(bakedReflections, 0)), 0.0f).rgb;
}

vec4 kilnSpecularTexel(ivec2 texel, int map) {
    uint first = map == 0 ? frame.baked.firstSpecular : frame.baked.firstMoreHighlights;
    return texelFetch(extraMaps, ivec3(texel, first + (pageAndMirror.x & 0xffffu)), 0);
}

ivec3 kilnSpecularCounts() {
    return ivec3(frame.baked.reflectionSide, frame.baked.reflectionProbes, frame.baked.highlightLights);
}

#include "kiln/render/shaders/baked_specular.glsl"

// `blend` is read only if the probes light this surface.
KilnSpecular bakedSpecular(vec3 surfaceNormal, ProbeBlend blend) {
    int side = textureSize(lightmaps, 0).x;
    if (hasLightmap()) return kilnSpecularOnPage(worldPosition, lightmapUv * float(side), side);
    if (!hasProbes()) return kilnSpecularInBoxes(worldPosition, surfaceNormal);
    KilnSpecular specular = kilnSpecularInGrid(worldPosition, blend.reflections, blend.weights);
    for (int k = 0; k < 3; ++k) {
        specular.lux[k] *= kilnLitShare(specular.lux[k], luxOfBands(blend.radiance, specular.towards[k], 0u),
                                        luxOfBands(blend.radiance, -specular.towards[k], 0u));
    }
    return specular;
}
