// Buffer layouts and bindings shared by C++ and GLSL. Positions are in metres from an origin near the camera.
#ifndef KILN_RENDER_RECORDS_H
#define KILN_RENDER_RECORDS_H

#include "kiln/kernel/baked_light.h"
#include "kiln/kernel/flame.h"
#include "kiln/kernel/groups.h"
#include "kiln/kernel/tables.h"

KILN_BEGIN_KERNEL

// Descriptor set 0. Lights and their profiles have the same bindings as in kernel/tables.h.
KILN_CONST uint kSlotVertices = 0u;
KILN_CONST uint kSlotLightmapVertices = 1u;
KILN_CONST uint kSlotDeforms = 2u;
KILN_CONST uint kSlotPoses = 3u;
KILN_CONST uint kSlotLights = 4u;
KILN_CONST uint kSlotInstances = 5u;
KILN_CONST uint kSlotDrawn = 6u;
KILN_CONST uint kSlotViews = 7u;
KILN_CONST uint kSlotMaterials = 8u;
KILN_CONST uint kSlotProfiles = 9u;
KILN_CONST uint kSlotLightUses = 10u;
KILN_CONST uint kSlotShadows = 11u;
KILN_CONST uint kSlotProbes = 12u;
KILN_CONST uint kSlotFrame = 13u;
KILN_CONST uint kSlotFlames = 14u;
KILN_CONST uint kSlotFireGains = 15u;
KILN_CONST uint kSlotProbeFires = 16u;
KILN_CONST uint kSlotProbeTree = 17u;
KILN_CONST uint kSlotSpecularRecords = 18u;
KILN_CONST uint kSlotLightmaps = 19u;  // The first of the images.
KILN_CONST uint kSlotExtraMaps = 20u;
KILN_CONST uint kSlotProbeVisibility = 21u;
KILN_CONST uint kSlotSky = 22u;
KILN_CONST uint kSlotReflections = 23u;
KILN_CONST uint kSlotBakedReflections = 24u;
KILN_CONST uint kSlotMirror = 25u;
KILN_CONST uint kSlotSunStill = 26u;
KILN_CONST uint kSlotSunMoving = 27u;
KILN_CONST uint kSlotLampStill = 28u;
KILN_CONST uint kSlotLampMoving = 29u;
KILN_CONST uint kSlotCount = 30u;

// Descriptor set 1: a material's textures.
KILN_CONST uint kMapColour = 0u;
KILN_CONST uint kMapEmission = 1u;
KILN_CONST uint kMapMetal = 2u;
KILN_CONST uint kMapNormal = 3u;
KILN_CONST uint kMapOcclusion = 4u;
KILN_CONST uint kMapCount = 5u;
// Has no UV set. Red holds the sparkles, and green the fleck texture, tiled to fill the image.
KILN_CONST uint kMapGlitter = kMapCount;

struct Vertex {
    vec3 position;
    vec3 normal;  // Zero for flat shading.
    vec2 uv[2];
    uint colour[2];   // Four unorm16.
    uint tangent[2];  // Four snorm16, or zero without tangents.
};

// A vertex of a mesh that is cut along its charts.
struct LightmapVertex {
    uint source;
    vec2 uv;
    uint pageAndChart;  // The page is in the lower 16 bits.
};

// In the deforms buffer, a skin has two vec4 for each vertex (joints, weights), and so has a morph target (position
// offset, normal offset). In the poses buffer, a joint matrix is four vec4, and a morph weight is the x of one.
struct InstanceRecord {
    mat4 worldFromMesh;
    vec4 tint;
    vec3 emissionWeight;  // The weight of its material's light group.
    uint glitterSeed;
    vec2 lean;
    float gust;
    float swaySeconds;
    float swayPhase;
    uint firstVertex;
    uint vertexCount;
    uint firstLightmapVertex;  // Or kNone.
    uint firstSkin;
    uint firstJoint;
    uint jointCount;
    uint firstTarget;
    uint firstWeight;
    uint weightCount;
    uint inMirror;  // Whether it lies in the plane of this frame's planar reflection.
};

struct MapRecord {
    vec3 uRow;
    vec3 vRow;
    uint uvSet;  // Or kNone, without a texture.
};

KILN_CONST uint kFlagUnlit = 1u;
KILN_CONST uint kFlagBlended = 2u;

// Lengths are in model units. Tint and brightness are fractions.
struct GlitterRecord {
    float fleckTile;  // 0 without glitter.
    float sparkleTile;
    float sparkleSize;
    float lift;
    float tint;
    float brightness;
    uint layers;
};

struct MaterialRecord {
    vec4 colour;
    vec3 emissionNits;
    float alphaCutoff;  // 0 unless it is a cutout.
    float metallic;
    float roughness;
    float specular;
    float transmission;
    float normalScale;
    float occlusionStrength;
    uint flags;
    MapRecord maps[kMapCount];
    GlitterRecord glitter;
};

// The values of Shading.
KILN_CONST uint kShadeScene = 0u;
KILN_CONST uint kShadeLight = 1u;
KILN_CONST uint kShadeTexels = 2u;
KILN_CONST uint kShadeCharts = 3u;
KILN_CONST uint kShadeCascades = 4u;

// The values of Purpose.
KILN_CONST uint kForPicture = 0u;
KILN_CONST uint kForMirror = 1u;
KILN_CONST uint kForReflection = 2u;

struct ViewRecord {
    mat4 clipFromWorld;
    vec4 eye;
    mat3 rayFromClip;
    float exposure;
    uint shading;
    uint purpose;
};

// How each light is applied. Parallel to the lights buffer.
struct LightUse {
    uint baked;        // If set, it lights only surfaces that have neither a lightmap nor probes.
    uint maskChannel;  // Or kNone.
    uint firstShadow;
    uint shadowCount;
    uint isFire;
    float shadowStrength;  // Below 1 while a fire gains or loses its shadows.
};

struct ShadowRecord {
    mat4 clipFromWorld;
    float texelMetres;
    uint layer;  // kNone until it has been drawn.
    uint hasMoving;
};

// Layer 0 of the reflections is the sky alone. Mip level i is prefiltered for a roughness of i / (levels - 1).
KILN_CONST uint kMaxReflections = 8u;
KILN_CONST int kReflectionSide = 128;
KILN_CONST int kReflectionLevels = 6;

struct ReflectionRecord {
    vec3 position;
    float nits;  // The radiance of a stored value of 1. It is 0 until the probe is captured.
    vec3 low;
    vec3 high;
};

struct BakedRecord {
    float luxScale;
    uint firstDirection;  // Layers of the extra maps, or kNone.
    uint firstOcclusion;
    uint firstMask;
    uint firstFireShares;
    uint firstFireNumbers;
    uint firstSpecular;
    uint firstMoreHighlights;
    uint reflectionSide;  // 0 unless baked reflections are shown.
    uint reflectionProbes;
    uint highlightLights;
    uint groupCount;  // Pages and probes are stored group by group.
    uint pageCount;
    uint fireGroup;      // Or kNone.
    vec3 firstProbe;     // The centre of the first cell.
    float probeSpacing;  // 0 without probes.
    vec3 probeCounts;
    uint probeCount;  // With the finer ones, which there are if it is more than the grid has cells.
};

struct SkyRecord {
    vec3 nits;  // Multiplies the sky's texture.
    vec3 harmonics[kHarmonics];
};

// A baked fire's gain is its brightness over its mean.
struct FireRecord {
    uint gainCount;
    float restGain;  // For firelight that is not attributed to a particular fire.
    float maxHeight;
    float seconds;
};

struct FrameRecord {
    BakedRecord baked;
    SkyRecord sky;
    ReflectionRecord reflections[kMaxReflections + 1u];
    uint reflectionCount;
    uint lightCount;
    FireRecord fire;
    float glitterSeconds;
    float pictureRows;
    vec4 mirrorPlane;
    float mirrorTolerance;
    vec3 groupWeights[kMaxGroups];
};

// Push constants.
struct DrawConstants {
    uint view;
    uint material;
};

KILN_END_KERNEL

#endif
