// The push constants and scene access that all gather shaders share.
#extension GL_EXT_scalar_block_layout : require

layout(constant_id = 0) const uint kFeatures = 0u;
bool hasAreaLights();
#define KILN_MAY_HAVE_AREA_LIGHTS hasAreaLights()
bool hasInstances();
#define KILN_MAY_HAVE_INSTANCES hasInstances()

#include "kiln/gather/vulkan/interface.h"

layout(scalar, push_constant) uniform DispatchBlock { DispatchConstants job; };

bool has(uint feature) { return (kFeatures & feature) != 0u; }
bool hasAreaLights() { return has(kHasAreaLights); }
bool hasInstances() { return has(kHasInstances); }

// The scene's tables, with absent features set to constants so that the compiler can remove their code.
Tables sceneTables() {
    Tables scene = Tables(job.scene);
    if (!has(kHasSuns)) scene.constants.sunCount = 0u;
    if (!has(kHasLightTree)) scene.constants.lightNodeCount = 0u;
    if (!has(kHasEmitters)) scene.constants.emitterCount = 0u;
    if (!has(kHasSkyPicture)) scene.constants.skyWidth = 0u;
    if (!has(kHasSkyPicture)) scene.constants.skyPdfPerNit = 0.0f;
    if (!has(kHasTransmission)) scene.constants.hasTransmission = 0u;
    if (!has(kHasPortals)) scene.constants.portalCount = 0u;
    if (!has(kHasGroups)) {
        scene.constants.groupCount = scene.constants.sumCount = 1u;
        scene.constants.fireGroup = 0u;
    }
    return scene;
}

// The interface to both traversals. An invocation has one ray in flight: beginRay starts it, and continueRay advances
// it and returns true once the Query holds the result.
struct Query {
    Ray ray;
    bool shadow;    // Stop at the first hit that blocks, and only note translucent ones.
    bool filtered;  // A shadow ray has hit a translucent surface.
    Hit hit;        // Ties are broken by isBetterHit.
};

// The any-hit test: whether the ray ignores this hit.
bool ignoresHit(Hit hit, bool shadow, inout bool filtered) {
    if (!has(kHasNonOpaque) || hit.triangle < job.opaqueTriangles) return false;
    if (failsAlphaTest(sceneTables(), hit.triangle, hit.barycentrics)) return true;
    if (!has(kHasTranslucent) || !shadow || !isTranslucent(sceneTables(), hit.triangle)) return false;
    filtered = true;
    return true;
}
