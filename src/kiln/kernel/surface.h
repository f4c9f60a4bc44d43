// Material evaluation: textures, the alpha test, the BSDF's lobes and emission. `barycentrics` are the weights of a
// triangle's second and third corners.
#ifndef KILN_KERNEL_SURFACE_H
#define KILN_KERNEL_SURFACE_H

#include "kiln/kernel/random.h"
#include "kiln/kernel/tables.h"

KILN_BEGIN_KERNEL

// Albedo stops here so that the bounce series converges in a closed white room.
KILN_CONST float kMaxAlbedo = 0.96f;

struct Surface {
    vec3 albedo;                // The Lambertian BRDF times pi.
    vec3 transmittance;         // Specular, without refraction.
    vec3 diffuseTransmittance;  // The albedo of the diffuse BTDF.
    float coverage;             // Blended alpha, which scales emission.
};

KILN_FN vec2 uvAt(vec2 a, vec2 b, vec2 c, vec2 barycentrics) {
    return a + (b - a) * barycentrics.x + (c - a) * barycentrics.y;
}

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

KILN_FN float readScalarNearest(KILN_IN(Tables) scene, KILN_IN(PackedTexture) image, vec2 uv) {
    uint index = texelIndex(image, uv);
    return float((scalarTexelsAt(scene, index >> 2u) >> (8u * (index & 3u))) & 255u) / 255.0f;
}

KILN_FN float readScalarBilinear(KILN_IN(Tables) scene, KILN_IN(PackedTexture) image, vec2 uv) {
    vec2 size = vec2(float(image.width), float(image.height));
    vec2 at = uv * size - 0.5f;
    vec2 blend = at - floor(at);
    vec2 low = (floor(at) + 0.5f) / size;
    vec2 high = (floor(at) + 1.5f) / size;
    return mix(
        mix(readScalarNearest(scene, image, low), readScalarNearest(scene, image, vec2(high.x, low.y)), blend.x),
        mix(readScalarNearest(scene, image, vec2(low.x, high.y)), readScalarNearest(scene, image, high), blend.x),
        blend.y);
}

KILN_FN vec3 evaluateMap(KILN_IN(Tables) scene, KILN_IN(PackedMap) map, bool isColour, uint triangleIndex,
                         vec2 barycentrics) {
    if (map.texture.width == 0u) return map.factor;
    KILN_IN(PackedMapping) mapping = mappingAt(scene, triangleIndex + map.mappingOffset);
    vec2 uv = uvAt(mapping.uv[0], mapping.uv[1], mapping.uv[2], barycentrics);
    vec3 texel = isColour ? readColour(scene, map.texture, uv) : vec3(readScalarNearest(scene, map.texture, uv));
    return map.factor * min(texel * mapping.gain + mapping.offset, vec3(1.0f));
}

KILN_FN vec4 unpackVertexColour(uint bits) {
    vec3 root = vec3(float(bits & 255u), float((bits >> 8u) & 255u), float((bits >> 16u) & 255u)) / 255.0f;
    return vec4(root * root, float(bits >> 24u) / 255.0f);
}

KILN_FN vec4 vertexColourAt(KILN_IN(PackedTriangle) triangle, KILN_IN(PackedMaterial) material, vec2 barycentrics) {
    if ((material.flags & kMaterialVertexColours) == 0u) return vec4(1.0f);
    return unpackVertexColour(triangle.colours[0]) * (1.0f - barycentrics.x - barycentrics.y) +
           unpackVertexColour(triangle.colours[1]) * barycentrics.x +
           unpackVertexColour(triangle.colours[2]) * barycentrics.y;
}

KILN_FN float textureAlphaAt(KILN_IN(Tables) scene, KILN_IN(PackedTriangle) triangle, KILN_IN(PackedMaterial) material,
                             vec2 barycentrics) {
    if (material.alphaTexture.width == 0u) return material.alphaGain;
    vec2 uv = uvAt(triangle.uv[0], triangle.uv[1], triangle.uv[2], barycentrics);
    float alpha = (material.flags & kMaterialSmoothAlpha) != 0u ? readScalarBilinear(scene, material.alphaTexture, uv)
                                                                : readScalarNearest(scene, material.alphaTexture, uv);
    return min(alpha * material.alphaGain, 1.0f);
}

KILN_FN float untexturedAlphaAt(KILN_IN(PackedTriangle) triangle, KILN_IN(PackedMaterial) material, vec2 barycentrics) {
    return material.alpha * vertexColourAt(triangle, material, barycentrics).w;
}

// Traversal calls this, so a cutout's hole is never a hit. Holes that are finer than the reduced texture are decided by
// a hash of the position (Wyman and McGuire, "Hashed Alpha Testing", 2017).
KILN_FN bool failsAlphaTest(KILN_IN(Tables) scene, uint triangleIndex, vec2 barycentrics) {
    KILN_IN(PackedTriangle) triangle = triangleAt(scene, triangleIndex);
    KILN_IN(PackedMaterial) material = materialAt(scene, triangle.material);
    if ((material.flags & kMaterialCutout) == 0u) return false;
    float alpha = untexturedAlphaAt(triangle, material, barycentrics);
    float textureAlpha = textureAlphaAt(scene, triangle, material, barycentrics);
    if ((material.flags & kMaterialCoverage) == 0u) return alpha * textureAlpha < material.alphaCutoff;
    uvec2 cell = uvec2(clamp(barycentrics, vec2(0.0f), vec2(1.0f)) * 262144.0f);
    return alpha < material.alphaCutoff || fractionOf(mixBits(cell.x), cell.y) >= textureAlpha;
}

KILN_FN bool isTranslucent(KILN_IN(Tables) scene, uint triangleIndex) {
    return (materialAt(scene, triangleAt(scene, triangleIndex).material).flags & kMaterialTranslucent) != 0u;
}

KILN_FN float coverageAt(KILN_IN(Tables) scene, KILN_IN(PackedTriangle) triangle, KILN_IN(PackedMaterial) material,
                         vec2 barycentrics) {
    if ((material.flags & kMaterialBlended) == 0u) return 1.0f;
    return untexturedAlphaAt(triangle, material, barycentrics) *
           textureAlphaAt(scene, triangle, material, barycentrics);
}

// Follows glTF's layering: metal transmits nothing, and diffuse transmission gets what specular transmission leaves.
// Metal and gloss are taken to reflect diffusely.
KILN_FN Surface surfaceAt(KILN_IN(Tables) scene, uint triangleIndex, vec2 barycentrics) {
    KILN_IN(PackedTriangle) triangle = triangleAt(scene, triangleIndex);
    KILN_IN(PackedMaterial) material = materialAt(scene, triangle.material);
    vec2 uv = uvAt(triangle.uv[0], triangle.uv[1], triangle.uv[2], barycentrics);
    vec3 colour = material.colour * readColour(scene, material.colourTexture, uv) *
                  vec3(vertexColourAt(triangle, material, barycentrics));
    float coverage = coverageAt(scene, triangle, material, barycentrics);
    vec3 albedo = colour + (vec3(1.0f) - colour) * material.specularAlbedo;
    Surface surface = {min(albedo, vec3(kMaxAlbedo)) * coverage, vec3(1.0f - coverage), vec3(0.0f), coverage};
    if (scene.constants.hasTransmission == 0u || (material.flags & kMaterialTransmissive) == 0u) return surface;

    float dielectric = 1.0f - evaluateMap(scene, material.metallic, false, triangleIndex, barycentrics).x;
    float specular = dielectric * evaluateMap(scene, material.transmission, false, triangleIndex, barycentrics).x;
    float diffuse = (dielectric - specular) *
                    evaluateMap(scene, material.diffuseTransmission, false, triangleIndex, barycentrics).x;
    vec3 diffuseColour =
        min(evaluateMap(scene, material.diffuseColour, true, triangleIndex, barycentrics), vec3(kMaxAlbedo));
    surface.albedo *= max(0.0f, 1.0f - specular - diffuse);
    surface.transmittance += min(colour, vec3(1.0f)) * material.sheetTransmittance * (coverage * specular);
    surface.diffuseTransmittance = diffuseColour * material.sheetTransmittance * (coverage * diffuse);
    return surface;
}

// The radiance that an emitter sends along `outward`, before coverage.
KILN_FN vec3 emissionAt(KILN_IN(Tables) scene, KILN_IN(PackedEmitter) emitter, vec2 barycentrics, vec3 outward) {
    KILN_IN(PackedTriangle) triangle = triangleAt(scene, emitter.triangle);
    KILN_IN(PackedMaterial) material = materialAt(scene, triangle.material);
    if (dot(outward, triangle.normal) <= 0.0f && (material.flags & kMaterialDoubleSided) == 0u) return vec3(0.0f);
    vec2 uv = uvAt(emitter.mapping.uv[0], emitter.mapping.uv[1], emitter.mapping.uv[2], barycentrics);
    return material.emissionNits *
           (readColour(scene, material.emissionTexture, uv) * emitter.mapping.gain + emitter.mapping.offset);
}

KILN_END_KERNEL

#endif
