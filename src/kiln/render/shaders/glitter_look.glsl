// Flecks and sparkles at a fragment, in Kiln's renderer and in the web adapters. The including shader declares
// `glitterMap`, whose red is the sparkles' alpha and whose green is the flecks'.

#include "kiln/kernel/glitter.h"

// A point of a piece, in model units.
struct GlitterPoint {
    vec3 position;
    vec3 normal;
    uint seed;
    float pixel;  // A pixel's footprint. UVs jump between planes, so their derivatives will not do.
};

// `normal` is zero where the mesh has none.
GlitterPoint glitterPoint(vec3 position, vec3 normal, uint seed) {
    vec3 alongX = dFdx(position);
    vec3 alongY = dFdy(position);
    return GlitterPoint(position, normal == vec3(0.0f) ? cross(normalize(alongX), normalize(alongY)) : normal, seed,
                        sqrt(length(alongX) * length(alongY)));
}

vec3 flecked(vec3 colour, GlitterPoint at, float tile) {
    vec2 texels = glitterUv(at.position, at.normal, tile, at.seed, kGlitterFlecks) * float(kFleckSide);
    float level = log2(max(at.pixel / tile * float(kFleckSide), 1.0f));
    return mix(colour, vec3(1.0f), textureLod(glitterMap, texels / float(textureSize(glitterMap, 0).x), level).g);
}

// Mipmaps would lose sparkles or, with their peaks kept, light up more and more of a piece. So where a sparkle would be
// smaller than a pixel or two, the pattern's scale is doubled, which keeps the lit fraction the same.
bool sparklesAt(GlitterPoint at, float tile, float sparkleSize, uint layers, float seconds) {
    const float minPixels = 1.4f;
    vec2 uv = glitterUv(at.position, at.normal, tile, at.seed, kGlitterSparkles) *
              exp2(-ceil(log2(max(minPixels * at.pixel / sparkleSize, 1.0f))));
    float alphas = 0.0f;
    for (uint layer = 0u; layer < layers; ++layer)
        alphas += textureLod(glitterMap, slidingUv(uv, layer, seconds), 0.0f).r;
    return flashes(alphas, layers);
}
