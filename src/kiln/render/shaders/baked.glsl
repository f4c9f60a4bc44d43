// Lightmaps and probes.
layout(binding = kSlotLightmaps) uniform sampler2DArray lightmaps;
layout(binding = kSlotExtraMaps) uniform sampler2DArray extraMaps;
layout(binding = kSlotWalls) uniform sampler2D walls;
layout(scalar, binding = kSlotProbes) readonly buffer ProbeBlock { vec4 probes[]; };

bool hasLightmap() { return pageAndMirror.x != kNone; }
bool hasProbes() { return frame.baked.probeSpacing > 0.0f; }

vec4 readPage(sampler2DArray pages, uint first) {
    return textureLod(pages, vec3(lightmapUv, float(first + (pageAndMirror.x & 0xffffu))), 0.0f);
}

vec3 lightmapLux(vec3 surfaceNormal, vec3 normal) {
    vec3 lux = readPage(lightmaps, 0u).rgb * frame.baked.luxScale;
    if (frame.baked.firstDirection == kNone) return lux;
    return lux * directionalFactor(readPage(extraMaps, frame.baked.firstDirection), surfaceNormal, normal);
}

float hiddenShare(int probe, vec3 fromProbe) {
    vec2 at = (toOctahedron(fromProbe) * 0.5f + 0.5f) * float(kWallMapSide - 1);
    int columns = textureSize(walls, 0).x / kWallMapSide;
    ivec2 tile = ivec2(probe % columns, probe / columns) * kWallMapSide;
    float hidden = 0.0f;
    for (int k = 0; k < 4; ++k) {
        ivec2 texel = min(ivec2(at), kWallMapSide - 2) + ivec2(k & 1, k >> 1);
        vec2 share = 1.0f - abs(at - vec2(texel));
        hidden += share.x * share.y * hiddenBy(texelFetch(walls, tile + texel, 0), fromProbe);
    }
    return hidden;
}

// The small lift keeps a surface that was baked as a wall from hiding itself.
vec3 probeLux(vec3 surfaceNormal, vec3 normal) {
    vec3 counts = frame.baked.probeCounts;
    vec3 point = (worldPosition - frame.baked.firstProbe) / frame.baked.probeSpacing + 0.02f * surfaceNormal;
    point = clamp(point, vec3(-0.5f), counts - 0.5f);
    vec3 within = clamp(point, vec3(0.0f), counts - 1.0f);
    vec3 sum[kHarmonics];
    for (uint i = 0u; i < kHarmonics; ++i) sum[i] = vec3(0.0f);
    float total = 0.0f;
    for (int corner = 0; corner < 8; ++corner) {
        vec3 far = vec3(corner & 1, corner >> 1 & 1, corner >> 2);
        vec3 cell = min(floor(within) + far, counts - 1.0f);
        int probe = int((cell.z * counts.y + cell.y) * counts.x + cell.x);
        uint first = uint(probe) * kHarmonics;
        vec3 offset = vec3(probes[first].w, probes[first + 1u].w, probes[first + 2u].w);
        float hidden = probes[first + 3u].w > 0.0f ? hiddenShare(probe, point - cell - offset) : 1.0f;
        float weight = probeWeight(mix(1.0f - fract(within), fract(within), far), hidden);
        for (uint i = 0u; i < kHarmonics; ++i) sum[i] += weight * probes[first + i].rgb;
        total += weight;
    }
    for (uint i = 0u; i < kHarmonics; ++i) sum[i] /= total;
    return irradianceOf(sum, normal);
}
