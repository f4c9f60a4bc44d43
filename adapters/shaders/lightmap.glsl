// Reads a page's light groups and extra maps. The engine reads the page itself.

#include "records.glsl"

uniform bool hasGroups, hasFireMaps, hasDirection, hasOcclusion, hasShadowMask;

uniform sampler2DArray groupLayers;
uniform sampler2DArray extraMaps;  // It begins with fireShares and fireNumbers, if the page has them.
uniform vec4 mapLayers;            // Of direction, occlusion, shadowMask and specular, which moreHighlights follows.
uniform vec4 pageRecords;          // Where the weights of this page's layers start.

struct BakedLight {
    vec3 lux;
    vec3 fireLux;  // At most this much of it is firelight.
};

vec4 readMap(vec2 uv, float layer) { return textureLod(extraMaps, vec3(uv, layer), 0.0f); }

uint wordAt(ivec2 texel, int layer) {
    uvec4 bytes = uvec4(round(255.0f * texelFetch(extraMaps, ivec3(texel, layer), 0)));
    return bytes.x | bytes.y << 8u | bytes.z << 16u | bytes.w << 24u;
}

// Fire indices cannot be interpolated, so this filters the gains of four texels bilinearly.
float pageFireGain(vec2 uv) {
    ivec2 size = textureSize(extraMaps, 0).xy;
    vec2 at = uv * vec2(size) - 0.5f;
    float gain = 0.0f;
    for (int k = 0; k < 4; ++k) {
        vec2 far = vec2(k & 1, k >> 1);
        vec2 weights = mix(1.0f - fract(at), fract(at), far);
        ivec2 texel = clamp(ivec2(floor(at) + far), ivec2(0), size - 1);
        gain += weights.x * weights.y * fireGain(wordAt(texel, 0), wordAt(texel, 1));
    }
    return gain;
}

// `pageLux` is what the engine has read: a texel times `intensity`.
BakedLight pageLight(vec2 uv, vec3 pageLux, float intensity) {
    BakedLight light = BakedLight(pageLux, vec3(0.0f));
    if (hasGroups) {
        light.lux = vec3(0.0f);
        for (int group = 0; group < int(groupCounts.x); ++group) {
            vec3 weight = intensity * record(int(pageRecords.x) + group).rgb;
            vec3 lux = weight * textureLod(groupLayers, vec3(uv, group), 0.0f).rgb;
            if (hasFireMaps) {
                if (group == int(groupCounts.y) && largest(lux) > 0.0f) {
                    lux *= pageFireGain(uv);
                    light.fireLux = lux;
                }
            }
            light.lux += lux;
        }
    }
    return light;
}

// The share of each mixed light that arrives.
vec4 shadowMask(vec2 uv) {
    vec4 mask = vec4(1.0f);
    if (hasShadowMask) mask = readMap(uv, mapLayers.z);
    return mask;
}

// `code` is 0 for a baked light, 1 for a live one, and 2 plus its channel for a mixed one.
float lightWeight(float code, vec4 mask) { return code < 2.0f ? code : mask[max(int(code) - 2, 0)]; }

uniform mat4 lightCodes;

// For an engine that numbers a mesh's lights. `index` is below 16.
float weightOfLight(int index, vec4 mask) { return lightWeight(lightCodes[index / 4][index % 4], mask); }
