// What a triangle does to light at a point: reflect it, pass it, and glow.
// `weights` are the barycentric weights of the second and third corners.
#ifndef KILN_KERNEL_SURFACE_H
#define KILN_KERNEL_SURFACE_H

#include "kiln/kernel/tables.h"

KILN_BEGIN_KERNEL

// Albedo stops here so that the bounce series converges in a closed white room.
KILN_CONST float kMaxAlbedo = 0.96f;

struct Surface {
    vec3 albedo;
    vec3 transmittance;
    float coverage;  // Blended alpha, which scales emission.
};

KILN_FN vec2 uvAt(vec2 a, vec2 b, vec2 c, vec2 weights) { return a + (b - a) * weights.x + (c - a) * weights.y; }

// The column or row that `coordinate` falls in, after wrapping.
KILN_FN uint wrapTexel(float coordinate, uint size, uint mode) {
    if (mode == kWrapRepeat) coordinate -= floor(coordinate);
    if (mode == kWrapMirror) coordinate = abs(coordinate - 2.0f * floor(0.5f * coordinate + 0.5f));
    return min(uint(clamp(coordinate, 0.0f, 1.0f) * float(size)), size - 1u);
}

KILN_FN uint texelIndex(KILN_IN(PackedTexture) image, vec2 uv) {
    return image.first + wrapTexel(uv.y, image.height, image.wrapV) * image.width +
           wrapTexel(uv.x, image.width, image.wrapU);
}

// Texels hold square roots, ten bits each: near to sRGB in precision, and decoded by one multiply.
KILN_FN vec3 readColour(KILN_IN(Tables) scene, KILN_IN(PackedTexture) image, vec2 uv) {
    if (image.width == 0u) return vec3(1.0f);
    uint bits = colourTexelAt(scene, texelIndex(image, uv));
    vec3 root = vec3(float(bits & 1023u), float((bits >> 10u) & 1023u), float(bits >> 20u)) * (1.0f / 1023.0f);
    return root * root;
}

KILN_FN float readNearestAlpha(KILN_IN(Tables) scene, KILN_IN(PackedTexture) image, vec2 uv) {
    uint index = texelIndex(image, uv);
    return float((alphaTexelsAt(scene, index >> 2u) >> (8u * (index & 3u))) & 255u) / 255.0f;
}

KILN_FN float readBilinearAlpha(KILN_IN(Tables) scene, KILN_IN(PackedTexture) image, vec2 uv) {
    vec2 size = vec2(float(image.width), float(image.height));
    vec2 at = uv * size - 0.5f;
    vec2 blend = at - floor(at);
    vec2 low = (floor(at) + 0.5f) / size;
    vec2 high = (floor(at) + 1.5f) / size;
    return mix(mix(readNearestAlpha(scene, image, low), readNearestAlpha(scene, image, vec2(high.x, low.y)), blend.x),
               mix(readNearestAlpha(scene, image, vec2(low.x, high.y)), readNearestAlpha(scene, image, high), blend.x),
               blend.y);
}

KILN_FN vec4 unpackVertexColour(uint bits) {
    vec3 root = vec3(float(bits & 255u), float((bits >> 8u) & 255u), float((bits >> 16u) & 255u)) / 255.0f;
    return vec4(root * root, float(bits >> 24u) / 255.0f);
}

KILN_FN vec4 vertexColourAt(KILN_IN(PackedTriangle) triangle, KILN_IN(PackedMaterial) material, vec2 weights) {
    if ((material.flags & kMaterialVertexColours) == 0u) return vec4(1.0f);
    return unpackVertexColour(triangle.colours[0]) * (1.0f - weights.x - weights.y) +
           unpackVertexColour(triangle.colours[1]) * weights.x + unpackVertexColour(triangle.colours[2]) * weights.y;
}

KILN_FN float alphaAt(KILN_IN(Tables) scene, KILN_IN(PackedTriangle) triangle, KILN_IN(PackedMaterial) material,
                      vec2 weights) {
    float alpha = material.alpha * vertexColourAt(triangle, material, weights).w;
    if (material.alphaTexture.width == 0u) return alpha;
    vec2 uv = uvAt(triangle.uv[0], triangle.uv[1], triangle.uv[2], weights);
    return alpha * ((material.flags & kMaterialSmoothAlpha) != 0u ? readBilinearAlpha(scene, material.alphaTexture, uv)
                                                                  : readNearestAlpha(scene, material.alphaTexture, uv));
}

// Whether a ray goes through a cutout's hole here. Traversal asks this, so a hole is never a hit.
KILN_FN bool isCutAway(KILN_IN(Tables) scene, uint triangleIndex, vec2 weights) {
    KILN_IN(PackedTriangle) triangle = triangleAt(scene, triangleIndex);
    KILN_IN(PackedMaterial) material = materialAt(scene, triangle.material);
    return (material.flags & kMaterialCutout) != 0u &&
           alphaAt(scene, triangle, material, weights) < material.alphaCutoff;
}

KILN_FN bool isTranslucent(KILN_IN(Tables) scene, uint triangleIndex) {
    return (materialAt(scene, triangleAt(scene, triangleIndex).material).flags & kMaterialTranslucent) != 0u;
}

KILN_FN float coverageAt(KILN_IN(Tables) scene, KILN_IN(PackedTriangle) triangle, KILN_IN(PackedMaterial) material,
                         vec2 weights) {
    return (material.flags & kMaterialBlended) != 0u ? alphaAt(scene, triangle, material, weights) : 1.0f;
}

KILN_FN Surface surfaceAt(KILN_IN(Tables) scene, uint triangleIndex, vec2 weights) {
    KILN_IN(PackedTriangle) triangle = triangleAt(scene, triangleIndex);
    KILN_IN(PackedMaterial) material = materialAt(scene, triangle.material);
    vec2 uv = uvAt(triangle.uv[0], triangle.uv[1], triangle.uv[2], weights);
    vec3 colour = material.colour * readColour(scene, material.colourTexture, uv) *
                  vec3(vertexColourAt(triangle, material, weights));
    float coverage = coverageAt(scene, triangle, material, weights);
    Surface surface = {min(colour, vec3(kMaxAlbedo)) * (coverage * (1.0f - material.transmission)),
                       vec3(1.0f - coverage) + min(colour, vec3(1.0f)) * (coverage * material.transmission), coverage};
    return surface;
}

// The radiance that an emitter sends along `outward`, before coverage.
KILN_FN vec3 emissionAt(KILN_IN(Tables) scene, KILN_IN(PackedEmitter) emitter, vec2 weights, vec3 outward) {
    KILN_IN(PackedTriangle) triangle = triangleAt(scene, emitter.triangle);
    KILN_IN(PackedMaterial) material = materialAt(scene, triangle.material);
    if (dot(outward, triangle.normal) <= 0.0f && (material.flags & kMaterialDoubleSided) == 0u) return vec3(0.0f);
    vec2 uv = uvAt(emitter.uv[0], emitter.uv[1], emitter.uv[2], weights);
    return material.emissionNits * readColour(scene, material.emissionTexture, uv);
}

KILN_END_KERNEL

#endif
