// Flecks and sparkles at a fragment. It follows material.glsl.

#include "kiln/kernel/glitter.h"
#include "kiln/render/shaders/piece.glsl"

layout(set = 1, binding = kMapGlitter) uniform sampler2D glitterMap;

struct OnPiece {
    vec2 uv;
    float pixel;  // Its size, in model units. UVs jump between planes, so their own derivatives will not do.
};

OnPiece placeOnPiece(float tile, uint use) {
    vec3 alongX = dFdx(modelPosition);
    vec3 alongY = dFdy(modelPosition);
    vec3 normal = modelNormal == vec3(0.0f) ? cross(normalize(alongX), normalize(alongY)) : modelNormal;
    return OnPiece(glitterUv(modelPosition, normal, tile, glitterSeed, use), sqrt(length(alongX) * length(alongY)));
}

vec3 withFlecks(vec3 colour) {
    if (finish.glitter.fleckTile == 0.0f) return colour;
    OnPiece at = placeOnPiece(finish.glitter.fleckTile, kGlitterFlecks);
    float level = log2(max(at.pixel / finish.glitter.fleckTile * float(kFleckSide), 1.0f));
    vec2 uv = at.uv * float(kFleckSide) / float(textureSize(glitterMap, 0).x);
    return mix(colour, vec3(1.0f), textureLod(glitterMap, uv, level).g);
}

// Mipmaps would lose sparkles or, with their peaks kept, light up more and more of a piece. So where a sparkle would be
// smaller than a pixel or two the whole pattern is doubled, which keeps the lit share.
bool sparkles() {
    const float fewestPixels = 1.4f;
    OnPiece at = placeOnPiece(finish.glitter.sparkleTile, kGlitterSparkles);
    vec2 uv = at.uv * exp2(-ceil(log2(max(fewestPixels * at.pixel / finish.glitter.sparkleSize, 1.0f))));
    float alphas = 0.0f;
    for (uint layer = 0u; layer < finish.glitter.layers; ++layer)
        alphas += textureLod(glitterMap, slidingUv(uv, layer, frame.glitterSeconds), 0.0f).r;
    return flashes(alphas, finish.glitter.layers);
}
