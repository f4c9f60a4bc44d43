// What the renderer and its shaders agree on. Positions are in metres from an origin near the camera.
#ifndef KILN_RENDER_RECORDS_H
#define KILN_RENDER_RECORDS_H

#include "kiln/kernel/baked_light.h"
#include "kiln/kernel/flame.h"
#include "kiln/kernel/groups.h"
#include "kiln/kernel/tables.h"

KILN_BEGIN_KERNEL

// Set 0. Lights and their profiles are where the kernel's tables have them.
KILN_CONST uint kSlotVertices = 0u;
KILN_CONST uint kSlotLitVertices = 1u;
KILN_CONST uint kSlotDeforms = 2u;
KILN_CONST uint kSlotPoses = 3u;
KILN_CONST uint kSlotLights = 4u;
KILN_CONST uint kSlotInstances = 5u;
KILN_CONST uint kSlotDrawn = 6u;
KILN_CONST uint kSlotViews = 7u;
KILN_CONST uint kSlotFinishes = 8u;
KILN_CONST uint kSlotProfiles = 9u;
KILN_CONST uint kSlotLightUses = 10u;
KILN_CONST uint kSlotShadows = 11u;
KILN_CONST uint kSlotProbes = 12u;
KILN_CONST uint kSlotFrame = 13u;
KILN_CONST uint kSlotFlames = 14u;
KILN_CONST uint kSlotFireGains = 15u;
KILN_CONST uint kSlotProbeFires = 16u;
KILN_CONST uint kSlotLightmaps = 17u;  // The first of the images.
KILN_CONST uint kSlotExtraMaps = 18u;
KILN_CONST uint kSlotWalls = 19u;
KILN_CONST uint kSlotSky = 20u;
KILN_CONST uint kSlotReflections = 21u;
KILN_CONST uint kSlotMirror = 22u;
KILN_CONST uint kSlotSunStill = 23u;
KILN_CONST uint kSlotSunMoving = 24u;
KILN_CONST uint kSlotLampStill = 25u;
KILN_CONST uint kSlotLampMoving = 26u;
KILN_CONST uint kSlotCount = 27u;

// Set 1: a material's textures.
KILN_CONST uint kMapColour = 0u;
KILN_CONST uint kMapEmission = 1u;
KILN_CONST uint kMapMetal = 2u;
KILN_CONST uint kMapNormal = 3u;
KILN_CONST uint kMapOcclusion = 4u;
KILN_CONST uint kMapCount = 5u;
// After those, and with no UVs: sparkles in red, and in green the fleck texture, repeated to fill the image.
KILN_CONST uint kMapGlitter = kMapCount;

struct Vertex {
    vec3 position;
    vec3 normal;  // Zero for flat shading.
    vec2 uv[2];
    uint colour[2];   // Four unsigned 16-bit shares.
    uint tangent[2];  // Four signed ones, or zero.
};

// A vertex of a mesh that is cut along its charts.
struct LitVertex {
    uint source;
    vec2 uv;
    uint pageAndChart;  // The page is in the lower 16 bits.
};

// A skin has two vectors for each vertex in the deforms: joints and weights. A morph target has two: the position's
// offset and the normal's. In the poses, a joint is four vectors, and a weight is the x of one.
struct InstanceRecord {
    mat4 worldFromMesh;
    vec4 tint;
    vec3 emissionWeight;  // Of its light group.
    uint glitterSeed;
    vec2 lean;
    float gust;
    float swaySeconds;
    float swayPhase;
    uint firstVertex;
    uint vertexCount;
    uint firstLit;  // Or kNone.
    uint firstSkin;
    uint firstJoint;
    uint jointCount;
    uint firstTarget;
    uint firstWeight;
    uint weightCount;
    uint inMirror;  // It lies in the plane that the mirror's picture is of.
};

struct MapRecord {
    vec3 uRow;
    vec3 vRow;
    uint uvSet;  // Or kNone, without a texture.
};

KILN_CONST uint kFinishUnlit = 1u;
KILN_CONST uint kFinishBlended = 2u;

// In model units, and shares.
struct GlitterRecord {
    float fleckTile;  // 0 without glitter.
    float sparkleTile;
    float sparkleSize;
    float lift;
    float tint;
    float brightness;
    uint layers;
};

// A material.
struct Finish {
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

// Beside each light.
struct LightUse {
    uint baked;        // It lights only what has neither a lightmap nor probes.
    uint maskChannel;  // Or kNone.
    uint firstShadow;
    uint shadowCount;
    uint ofFire;
    float shadowStrength;  // Below 1 while a fire gains or loses its shadows.
};

struct ShadowRecord {
    mat4 clipFromWorld;
    float texelMetres;
    uint layer;  // kNone until it has been drawn.
    uint hasMoving;
};

// Layer 0 of the reflections is the sky alone. Level i is for a roughness of i / (levels - 1).
KILN_CONST uint kMaxReflections = 8u;
KILN_CONST int kReflectionSide = 128;
KILN_CONST int kReflectionLevels = 6;

struct ReflectionRecord {
    vec3 position;
    float nits;  // For a stored 1. It is 0 until it has been captured.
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
    uint groupCount;  // Each has all pages, and all probes, after those of the group before.
    uint pageCount;
    uint fireGroup;      // Or kNone.
    vec3 firstProbe;     // The centre of the first cell.
    float probeSpacing;  // 0 without probes.
    vec3 probeCounts;
};

struct SkyRecord {
    vec3 nits;  // Times the picture.
    vec3 harmonics[kHarmonics];
};

// A baked fire's gain is its brightness over its mean.
struct FireRecord {
    uint gainCount;
    float restGain;  // For firelight that is of no one fire.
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
    vec3 groupWeights[kMaxGroups];
};

// Pushed before each draw.
struct DrawConstants {
    uint view;
    uint finish;
};

KILN_END_KERNEL

#endif
