// Reads the light probes at each pixel, as docs/format.md says. shared/probe_packing.ts gives their layout.

#include "lightmap.glsl"

uniform bool hasProbeFires;

uniform usampler2D probeTable;
uniform usampler2D probeWalls;
uniform vec4 probeGrid;    // The first probe's position, and the spacing.
uniform vec4 probeCounts;  // Along each axis, and in all.
uniform vec4 probeStarts;  // The texels where the tree and the fires start, or 0.

const int kQuadsASide = kWallMapSide - 1;
// No coefficient of a positive function is more than √5 times its first.
const float kLargestRatio = 2.25f;

uvec4 probeTexel(int index) { return texelFetch(probeTable, inTable(index), 0); }

uint treeEntry(int index) { return probeTexel(int(probeStarts.x) + index / 4)[index % 4]; }

vec4 bytesOf(uint word) { return vec4(uvec4(word, word >> 8u, word >> 16u, word >> 24u) & 255u); }

int probeOfCell(vec3 cell) { return int((cell.z * probeCounts.y + cell.y) * probeCounts.x + cell.x); }

float hiddenFraction(int probe, vec3 fromProbe) {
    vec2 at = (toOctahedron(fromProbe) * 0.5f + 0.5f) * float(kQuadsASide);
    int columns = textureSize(probeWalls, 0).x / kQuadsASide;
    ivec2 quad = min(ivec2(at), kQuadsASide - 1);
    uvec4 walls = texelFetch(probeWalls, ivec2(probe % columns, probe / columns) * kQuadsASide + quad, 0);
    float hidden = 0.0f;
    for (int k = 0; k < 4; ++k) {
        vec2 weights = 1.0f - abs(at - vec2(quad + ivec2(k & 1, k >> 1)));
        hidden += weights.x * weights.y * hiddenBy(bytesOf(walls[k]) / 255.0f, fromProbe);
    }
    return hidden;
}

// The light probes round a point, blended.
struct ProbeBlend {
    vec3 radiance[kHarmonics];
    mat3x4 reflections;  // Each corner's reflection probe,
    mat3x4 weights;      // and its weight.
};

// `head` is the first of the two texels that start at `index`.
void addHarmonics(inout ProbeBlend blend, uvec4 head, int index, vec3 weight) {
    uvec4 tail = probeTexel(index + 1);
    vec4 roots = bytesOf(head.x);
    vec3 first = weight * roots.rgb * roots.rgb * (exp2(roots.w - 127.0f) / 65025.0f);
    mat4x3 lower = transpose(mat3x4(bytesOf(head.z), bytesOf(tail.x), bytesOf(tail.z)));
    mat4x3 upper = transpose(mat3x4(bytesOf(head.w), bytesOf(tail.y), bytesOf(tail.w)));
    blend.radiance[0] += first;
    for (int i = 0; i < 4; ++i) {
        blend.radiance[1 + i] += first * (lower[i] - 127.0f) * (kLargestRatio / 127.0f);
        blend.radiance[5 + i] += first * (upper[i] - 127.0f) * (kLargestRatio / 127.0f);
    }
}

void addProbe(inout ProbeBlend blend, int probe, uvec4 head, float weight) {
    if (hasGroups) {
        for (int group = 0; group < int(groupCounts.x); ++group) {
            vec3 weights = weight * groupWeight(group);
            if (hasProbeFires) {
                if (group == int(groupCounts.y)) {
                    uvec4 fires = probeTexel(int(probeStarts.y) + probe);
                    weights *= fireGain(fires.x, fires.y);
                }
            }
            int index = 2 * (group * int(probeCounts.w) + probe);
            addHarmonics(blend, probeTexel(index), index, weights);
        }
    } else {
        addHarmonics(blend, head, 2 * probe, vec3(weight));
    }
}

// The point moves a little along `surfaceNormal`, so that a surface which was baked as a wall does not hide itself.
ProbeBlend blendProbes(vec3 position, vec3 surfaceNormal) {
    vec3 counts = probeCounts.xyz;
    vec3 point = clamp((position - probeGrid.xyz) / probeGrid.w, vec3(-0.5f), counts - 0.5f);
    vec3 within = clamp(point, vec3(0.0f), counts - 1.0f);
    vec3 low = max(min(floor(within), counts - 2.0f), 0.0f);
    float scale = 1.0f;
    uint entry = 0u;
    if (probeStarts.x > 0.0f) entry = treeEntry(probeOfCell(low));
    for (int level = 0; level < kMaxProbeLevel && entry != 0u && entry < kProbeLeaf; ++level) {
        scale *= 2.0f;
        vec3 far = step(2.0f * low + 1.0f, within * scale);
        low = 2.0f * low + far;
        entry = treeEntry(int(entry) + int(dot(far, vec3(1.0f, 2.0f, 4.0f))));
    }
    point = point * scale - low + 0.02f * surfaceNormal;
    vec3 along = within * scale - low;

    ProbeBlend blend;
    blend.reflections = mat3x4(0.0f);
    blend.weights = mat3x4(0.0f);
    for (uint i = 0u; i < kHarmonics; ++i) blend.radiance[i] = vec3(0.0f);
    float total = 0.0f;
    for (int corner = 0; corner < 8; ++corner) {
        vec3 far = min(vec3(corner & 1, corner >> 1 & 1, corner >> 2), counts - 1.0f);
        int probe = probeOfCell(low + far);
        if (entry != 0u) probe = int(treeEntry(int(entry - kProbeLeaf) + corner));
        uvec4 head = probeTexel(2 * probe);
        vec4 offset = bytesOf(head.y);
        float hidden = 1.0f;
        if (offset.w >= 128.0f) hidden = hiddenFraction(probe, point - far - (offset.xyz - 127.0f) / 254.0f);
        float weight = probeWeight(mix(1.0f - along, along, far), hidden);
        addProbe(blend, probe, head, weight);
        blend.reflections[corner / 4][corner % 4] = mod(offset.w, 128.0f);
        blend.weights[corner / 4][corner % 4] = weight;
        total += weight;
    }
    for (uint i = 0u; i < kHarmonics; ++i) blend.radiance[i] /= total;
    return blend;
}
