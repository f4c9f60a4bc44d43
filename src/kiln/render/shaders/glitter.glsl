// The drawn material's flecks and sparkles. Include it after material.glsl.

layout(set = 1, binding = kMapGlitter) uniform sampler2D glitterMap;

#include "kiln/render/shaders/glitter_look.glsl"
#include "kiln/render/shaders/piece.glsl"

vec3 withFlecks(vec3 colour) {
    if (drawMaterial.glitter.fleckTile == 0.0f) return colour;
    return flecked(colour, glitterPoint(modelPosition, modelNormal, glitterSeed), drawMaterial.glitter.fleckTile);
}

bool sparkles() {
    GlitterRecord g = drawMaterial.glitter;
    return sparklesAt(glitterPoint(modelPosition, modelNormal, glitterSeed), g.sparkleTile, g.sparkleSize, g.layers,
                      frame.glitterSeconds);
}
