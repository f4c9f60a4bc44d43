// The flattened scene that rays are traced through: plain arrays, the same on every device.
// Positions are in metres from the scene's own origin, which lies near its centre.
#ifndef KILN_KERNEL_TABLES_H
#define KILN_KERNEL_TABLES_H

#include "kiln/kernel/dialect.h"

#ifdef __cplusplus
#include <vector>
#endif

KILN_BEGIN_KERNEL

KILN_CONST uint kWrapRepeat = 0u;
KILN_CONST uint kWrapClamp = 1u;
KILN_CONST uint kWrapMirror = 2u;

// A range of `colourTexels` or `scalarTexels`. A width of 0 means no texture.
struct PackedTexture {
    uint first;
    uint width;
    uint height;
    uint wrapU;
    uint wrapV;
};

// One triangle's UVs in a reduced texture. `gain` and `offset` restore the mean that it has in the full-size image.
struct PackedMapping {
    vec2 uv[3];  // With the texture's transform applied.
    vec3 gain;
    vec3 offset;
};

// A factor times a texture that has UVs of its own.
struct PackedMap {
    vec3 factor;
    PackedTexture texture;
    uint mappingOffset;  // Added to a triangle's index, modulo 2^32, gives its index in `mappings`.
};

KILN_CONST uint kMaterialCutout = 1u;       // Alpha-tested.
KILN_CONST uint kMaterialBlended = 2u;      // Transmits 1 - alpha.
KILN_CONST uint kMaterialTranslucent = 4u;  // Blended or transmissive: shadow rays go on through it.
KILN_CONST uint kMaterialDoubleSided = 8u;
KILN_CONST uint kMaterialSmoothAlpha = 16u;  // The alpha texture is filtered bilinearly.
KILN_CONST uint kMaterialVertexColours = 32u;
KILN_CONST uint kMaterialCoverage = 64u;  // A cutout whose alpha texture holds the opaque fraction of each texel.
KILN_CONST uint kMaterialTransmissive = 128u;

struct PackedMaterial {
    vec3 colour;
    float alpha;
    vec3 emissionNits;
    float alphaCutoff;
    float alphaGain;       // Multiplies the alpha texture.
    float specularAlbedo;  // Of a non-metal's gloss, over all directions.
    uint flags;
    uint group;
    PackedTexture colourTexture;
    PackedTexture alphaTexture;
    PackedTexture emissionTexture;

    // Set only with kMaterialTransmissive.
    PackedMap transmission;
    PackedMap metallic;
    PackedMap diffuseTransmission;
    PackedMap diffuseColour;
    vec3 absorptionPerMetre;  // The absorption coefficient of the volume that the mesh encloses.
    vec3 sheetTransmittance;  // For an open mesh: its volume's absorption, applied at the surface.
};

// In the scene's space, or for the triangles of a prototype in its own.
struct PackedTriangle {
    vec3 normal;  // The geometric normal. Zero if the triangle has no area.
    float planeOffset;
    vec2 uv[3];       // For the base colour texture, with its transform applied.
    float rayOffset;  // How far off the plane a ray must start to avoid self-intersection.
    uint material;
    uint emitter;     // Or kNone.
    uint colours[3];  // 8 bits each: the square roots of red, green and blue, then alpha.
};

// One placed copy of a prototype: a run of triangles that is stored once. Instance 0 stands for all flattened
// triangles.
struct PackedInstance {
    vec3 rows[3];  // Of the matrix from the scene's space to the prototype's, which applies after subtracting `centre`.
    vec3 centre;
    float rayOffset;  // In place of its triangles' own.
    uint firstTriangle;
};

KILN_CONST uint kLightSun = 0u;
KILN_CONST uint kLightLamp = 1u;

// An area light's `profile` leads to its two half axes, as six floats. Its `intensity` is in candela along its axis,
// and its `radius` is that of a disc of the same area.
KILN_CONST uint kLightRectangle = 2u;
KILN_CONST uint kLightDisc = 3u;

struct PackedLight {
    vec3 position;
    uint type;
    vec3 direction;  // The direction in which the light travels.
    float radius;    // Metres, or for a sun 1 - cos(angular radius).
    vec3 intensity;  // Candela, or lux for a sun.
    float inverseRange;
    float coneScale;  // A spot's falloff is (cosine * scale + offset)², clamped. 0 and 1 for a point light.
    float coneOffset;
    uint group;
    uint profile;  // Or kNone.
};

// An IES profile begins with eight floats: two horizontal axes, then its table's offset as a base-4096 pair. A table
// has a row for each degree from the light's direction, and a column for each five degrees round it.
KILN_CONST uint kProfileRows = 181u;
KILN_CONST uint kProfileColumns = 73u;

// An emissive triangle: an area light.
struct PackedEmitter {
    vec3 corner;
    vec3 firstEdge;
    vec3 secondEdge;
    PackedMapping mapping;  // For the emissive texture.
    float area;
    uint triangle;
    uint bitTrail;  // The path from the light tree's root, lowest bit first; 1 is the second child.
};

KILN_CONST uint kLeafLamp = 0x80000000u;
KILN_CONST uint kLeafEmitter = 0x40000000u;
KILN_CONST uint kLeafIndexMask = 0x3fffffffu;

// Bounds on the lamps and emitters below a node of the light tree.
struct LightNode {
    vec3 centre;
    float radius;
    vec3 axis;
    float cosSpread;  // The lights' axes lie in this cone about `axis` (theta_o). -1 if they shine all round.
    float cosCutoff;  // They emit at most this far outside that cone (theta_e).
    float candela;
    float reach;  // Metres from the centre, beyond which every light is out of range.
    uint link;    // The first of two neighbouring children, or a kLeaf bit and an index.
};

struct SkyTexel {
    vec3 radiance;
    float cdf;  // The conditional CDF within the texel's row, this texel included.
};

// Where a triangle's corners lie in the radiance cache, in texels.
struct CacheTriangle {
    vec2 corners[3];
    uint firstTexel;  // The first texel of the triangle's page, or kNone.
};

// Where an instance's triangles lie in the radiance cache. Instances with the same layout share their CacheTriangles.
struct CacheInstance {
    uint nodeOffset;  // Added to a triangle's index, modulo 2^32, gives its CacheTriangle.
    uint pageOffset;  // Added to their firstTexel, modulo 2^32.
    vec2 shift;       // Added to their corners.
};

// A subdivided triangle is a tree of CacheTriangles. An inner node's firstTexel is this plus the index of its two
// children. Its first three floats are a line in barycentrics, unless the fourth is 1: then it divides front from back.
KILN_CONST uint kCacheInnerNode = 0x80000000u;

struct SceneConstants {
    vec3 skyRadiance;  // Multiplies the environment map, if there is one.
    uint skyWidth;     // 0 without an environment map.
    uint skyHeight;
    float skyFloor;      // Only luminance above this is importance-sampled,
    float skyPdfPerNit;  // with this pdf for each nit above it. 0 if the sky is not sampled.
    uint sunCount;       // Suns come first in `lights`.
    uint lightNodeCount;
    uint emitterCount;
    uint tracedTriangles;  // Later triangles emit light but are not in the BVH.
    uint groupCount;
    uint sumCount;   // Sums for each point. See groups.h.
    uint fireGroup;  // 0 without fires.
    uint hasTransmission;
    uint portalCount;  // See portals.h.
};

// Each table: its binding on the GPU, its element, its name and the function that reads it.
#define KILN_SCENE_TABLES(TABLE)                    \
    TABLE(0, PackedTriangle, triangles, triangleAt) \
    TABLE(1, PackedMaterial, materials, materialAt) \
    TABLE(2, uint, colourTexels, colourTexelAt)     \
    TABLE(3, uint, scalarTexels, scalarTexelsAt)    \
    TABLE(4, PackedLight, lights, lightAt)          \
    TABLE(5, PackedEmitter, emitters, emitterAt)    \
    TABLE(6, LightNode, lightNodes, lightNodeAt)    \
    TABLE(7, SkyTexel, skyTexels, skyTexelAt)       \
    TABLE(8, float, skyRows, skyRowAt)              \
    TABLE(9, float, profiles, profileAt)            \
    TABLE(10, PackedMapping, mappings, mappingAt)   \
    TABLE(11, PackedInstance, instances, instanceAt)

#ifdef __cplusplus

#define KILN_TABLE_MEMBER(slot, Element, name, reader) std::vector<Element> name;
#define KILN_TABLE_READER(slot, Element, name, reader) \
    inline const Element& reader(const Tables& scene, uint i) { return scene.name[i]; }

struct Tables {
    SceneConstants constants{};
    KILN_SCENE_TABLES(KILN_TABLE_MEMBER)
};

#else

// clang-format off
#define KILN_TABLE_READER(slot, Element, name, reader) \
    layout(scalar, binding = slot) readonly buffer name##Block { Element name[]; }; \
    Element reader(Tables scene, uint i) { return name[i]; }
// clang-format on

struct Tables {
    SceneConstants constants;
};

#endif

KILN_SCENE_TABLES(KILN_TABLE_READER)

KILN_END_KERNEL

#endif
