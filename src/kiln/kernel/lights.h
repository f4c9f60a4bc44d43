// Next-event estimation: sampling suns, lamps, area lights, emissive triangles and the sky. The last two are combined
// with BRDF sampling by multiple importance sampling (MIS). Each function returns a shadow ray and its unoccluded
// contribution, and the driver traces it.
#ifndef KILN_KERNEL_LIGHTS_H
#define KILN_KERNEL_LIGHTS_H

#include "kiln/kernel/hits.h"
#include "kiln/kernel/light_tree.h"
#include "kiln/kernel/portals.h"
#include "kiln/kernel/sky.h"
#include "kiln/kernel/spherical_triangle.h"
#include "kiln/kernel/surface.h"

KILN_BEGIN_KERNEL

// A shadow ray that crosses more translucent surfaces than this counts as blocked.
KILN_CONST uint kMaxLayers = 64u;

// A shading point. Its position already includes the ray offset.
struct SurfacePoint {
    vec3 position;
    vec3 normal;
    vec3 faceNormal;
};

struct ShadowRay {
    Ray ray;
    vec3 lux;  // The unoccluded contribution. The ray need not be traced if this is zero.
    uint group;
};

// Next-event estimation takes one sample from each of these light sets that the scene has.
KILN_CONST uint kLightSetSuns = 0u;
KILN_CONST uint kLightSetTree = 1u;
KILN_CONST uint kLightSetSky = 2u;
KILN_CONST uint kLightSetCount = 3u;

// Mirrors a direction that points into the face. A shading normal's hemisphere dips below the geometric one, and
// folding that part back keeps a uniform sky at pi lux.
KILN_FN vec3 mirrorAboveFace(vec3 direction, vec3 faceNormal) {
    return direction - faceNormal * (2.0f * min(0.0f, dot(direction, faceNormal)));
}

// The pdf of cosine-weighted BRDF sampling after mirrorAboveFace. Times pi, it is the cosine term for emitters and sky.
KILN_FN float cosinePdf(KILN_IN(SurfacePoint) point, vec3 direction) {
    if (isProbe(point.normal)) return kProbeCosine / kPi;
    float height = dot(direction, point.faceNormal);
    if (height <= 0.0f) return 0.0f;
    float cosine = dot(direction, point.normal);
    float mirrored = cosine - 2.0f * height * dot(point.normal, point.faceNormal);
    return (max(0.0f, cosine) + max(0.0f, mirrored)) / kPi;
}

// The multiple importance sampling weight of the strategy that has `pdf`, by the power heuristic (Veach and Guibas,
// "Optimally Combining Sampling Techniques for Monte Carlo Rendering", 1995).
KILN_FN float powerHeuristic(float pdf, float otherPdf) {
    if (pdf <= 1e-18f * otherPdf) return 0.0f;  // Avoids overflow in the square below.
    float ratio = otherPdf / pdf;
    return 1.0f / (1.0f + ratio * ratio);
}

KILN_FN ShadowRay shadowRay(KILN_IN(SurfacePoint) point, vec3 direction, float end, vec3 lux, uint group) {
    ShadowRay shadow = {{point.position, 0.0f, direction, end}, lux, group};
    return shadow;
}

KILN_FN ShadowRay noLight(KILN_IN(SurfacePoint) point) { return shadowRay(point, point.normal, 0.0f, vec3(0.0f), 0u); }

// Samples a distant disc of uniform radiance that gives `lux` to a surface facing it.
KILN_FN ShadowRay sampleDiscLight(KILN_IN(SurfacePoint) point, vec3 axis, float oneMinusCos, vec3 lux, uint group,
                                  vec2 u) {
    vec3 direction = oneMinusCos > 0.0f ? sampleCone(axis, oneMinusCos, u) : axis;
    float cosine = isProbe(point.normal) ? kProbeCosine : max(0.0f, dot(direction, point.normal));
    float weight = cosine * 2.0f / (2.0f - oneMinusCos);
    return shadowRay(point, direction, kFar, lux * weight, group);
}

KILN_FN ShadowRay sampleSun(KILN_IN(SurfacePoint) point, KILN_IN(PackedLight) sun, vec2 u) {
    return sampleDiscLight(point, -sun.direction, sun.radius, sun.intensity, sun.group, u);
}

KILN_FN vec3 profileVector(KILN_IN(Tables) scene, uint first) {
    return vec3(profileAt(scene, first), profileAt(scene, first + 1u), profileAt(scene, first + 2u));
}

// The IES profile: the fraction of a lamp's peak intensity that it emits along `outward`.
KILN_FN float evaluateProfile(KILN_IN(Tables) scene, KILN_IN(PackedLight) lamp, vec3 outward) {
    if (lamp.profile == kNone) return 1.0f;
    uint h = lamp.profile;
    float turns = atan2Turns(dot(outward, profileVector(scene, h)), dot(outward, profileVector(scene, h + 3u)));
    vec2 last = vec2(float(kProfileColumns - 1u), float(kProfileRows - 1u));
    vec2 at = vec2(turns - floor(turns), 2.0f * acosTurns(dot(outward, lamp.direction))) * last;
    vec2 low = clamp(floor(at), vec2(0.0f), last - 1.0f);
    uint i = uint(profileAt(scene, h + 6u)) * 4096u + uint(profileAt(scene, h + 7u)) + uint(low.y) * kProfileColumns +
             uint(low.x);
    uint j = i + kProfileColumns;
    return mix(mix(profileAt(scene, i), profileAt(scene, i + 1u), at.x - low.x),
               mix(profileAt(scene, j), profileAt(scene, j + 1u), at.x - low.x), at.y - low.y);
}

// The illuminance on a surface that faces a lamp, with the falloffs of KHR_lights_punctual. `axis` points at the lamp.
// For an area light it is only an estimate, which is exact on a disc's axis.
KILN_FN vec3 lampLux(KILN_IN(Tables) scene, KILN_IN(PackedLight) lamp, vec3 axis, float distanceSquared) {
    float cone = clamp(-dot(lamp.direction, axis) * lamp.coneScale + lamp.coneOffset, 0.0f, 1.0f);
    if (lamp.type >= kLightRectangle) return lamp.intensity * (cone / (distanceSquared + lamp.radius * lamp.radius));
    float rangeSquared = distanceSquared * lamp.inverseRange * lamp.inverseRange;
    float window = max(0.0f, 1.0f - rangeSquared * rangeSquared);
    return lamp.intensity * (cone * cone * window * evaluateProfile(scene, lamp, -axis) /
                             max(distanceSquared, lamp.radius * lamp.radius));
}

// Samples the cone that the lamp's sphere subtends.
KILN_FN ShadowRay sampleLamp(KILN_IN(Tables) scene, KILN_IN(SurfacePoint) point, KILN_IN(PackedLight) lamp, vec2 u) {
    vec3 toLamp = lamp.position - point.position;
    float distanceSquared = dot(toLamp, toLamp);
    if (distanceSquared < 1e-12f) return noLight(point);
    float separation = sqrt(distanceSquared);
    vec3 axis = toLamp / separation;
    vec3 lux = lampLux(scene, lamp, axis, distanceSquared);
    float radiusSquared = lamp.radius * lamp.radius;
    float sineSquared = min(1.0f, radiusSquared / distanceSquared);
    ShadowRay shadow =
        sampleDiscLight(point, axis, sineSquared / (1.0f + sqrt(1.0f - sineSquared)), lux, lamp.group, u);
    // Stop at the sphere, so that neither a bulb inside it nor a ceiling that the light lies in casts a shadow.
    vec3 across = cross(toLamp, shadow.ray.direction);
    float toSphere = dot(toLamp, shadow.ray.direction) - sqrt(max(0.0f, radiusSquared - dot(across, across)));
    shadow.ray.end = max(0.0f, toSphere - 4.0f * kRounding * (separation + largest(abs(lamp.position))));
    return shadow;
}

// By solid angle, or by area from far away. A disc is sampled by its square, and gets nothing from the corners.
KILN_FN ShadowRay sampleAreaLight(KILN_IN(Tables) scene, KILN_IN(SurfacePoint) point, KILN_IN(PackedLight) light,
                                  vec2 u) {
    vec3 way = light.position - point.position;
    float height = -dot(way, light.direction);
    if (height <= 0.0f) return noLight(point);
    vec3 halfU = profileVector(scene, light.profile);
    vec3 halfV = profileVector(scene, light.profile + 3u);
    bool isDisc = light.type == kLightDisc;
    SphericalTriangle first = projectTriangle(way + halfU + halfV, way - halfU - halfV, way + halfU - halfV);
    SphericalTriangle second = projectTriangle(way + halfU + halfV, way - halfU - halfV, way - halfU + halfV);
    float solidAngle = first.solidAngle + second.solidAngle;
    bool byArea = solidAngle < (isDisc ? 0.5f : 0.02f);
    vec2 at = isDisc ? sqrt(u.x) * cosSinOfTurns(u.y) : 2.0f * u - 1.0f;
    vec3 direction = safeNormalize(way + halfU * at.x + halfV * at.y);
    if (!byArea) {
        float choice = u.x;
        bool inFirst = choose(choice, first.solidAngle / solidAngle);
        direction = sampleSphericalTriangle(inFirst ? first : second, vec2(choice, u.y));
    }
    float cosine = max(-dot(direction, light.direction), 1e-6f);
    float separation = height / cosine;
    if (isDisc && !byArea && length(direction * separation - way) > light.radius) return noLight(point);
    float luxPerCandela =
        byArea ? cosine / (separation * separation) : solidAngle / (kPi * light.radius * light.radius);
    // Stop short, so that a ceiling that the light lies in casts no shadow.
    float end = separation - 4.0f * kRounding * (length(way) + light.radius + largest(abs(light.position))) / cosine;
    return shadowRay(point, direction, max(0.0f, end),
                     light.intensity * (luxPerCandela * kPi * cosinePdf(point, direction)), light.group);
}

// An emitter that looks large is sampled by solid angle. For any other, that is 0 here, and it is sampled by area.
KILN_FN SphericalTriangle projectEmitter(KILN_IN(PackedEmitter) emitter, vec3 from) {
    vec3 corner = emitter.corner - from;
    vec3 centre = corner + (emitter.firstEdge + emitter.secondEdge) / 3.0f;
    SphericalTriangle seen = {corner, corner, corner, 0.0f};
    if (2.0f * max(dot(emitter.firstEdge, emitter.firstEdge), dot(emitter.secondEdge, emitter.secondEdge)) >
        dot(centre, centre))
        seen = projectTriangle(corner, corner + emitter.firstEdge, corner + emitter.secondEdge);
    if (seen.solidAngle < kMinSampledSolidAngle) seen.solidAngle = 0.0f;
    return seen;
}

// The solid-angle pdf of a point on an emitter that was selected with `probability`.
KILN_FN float emitterPdf(KILN_IN(PackedEmitter) emitter, float solidAngle, float probability, float separation,
                         float cosine) {
    return solidAngle > 0.0f ? probability / solidAngle
                             : probability * separation * separation / max(emitter.area * abs(cosine), 1e-30f);
}

// Where a ray that is aimed at the emitter meets it.
KILN_FN vec2 barycentricsTowards(KILN_IN(PackedEmitter) emitter, vec3 from, vec3 direction) {
    vec3 across = cross(direction, from - emitter.corner);
    float volume = dot(direction, cross(emitter.firstEdge, emitter.secondEdge));
    if (volume == 0.0f) return vec2(0.0f);
    vec2 at = clamp(vec2(dot(across, emitter.secondEdge), -dot(across, emitter.firstEdge)) / volume, 0.0f, 1.0f);
    return at / max(1.0f, at.x + at.y);
}

KILN_FN ShadowRay sampleEmitter(KILN_IN(Tables) scene, KILN_IN(SurfacePoint) point, SampledLight selected, vec2 u) {
    KILN_IN(PackedEmitter) emitter = emitterAt(scene, selected.link & kLeafIndexMask);
    KILN_IN(PackedTriangle) triangle = triangleAt(scene, emitter.triangle);
    KILN_IN(PackedMaterial) material = materialAt(scene, triangle.material);
    SphericalTriangle seen = projectEmitter(emitter, point.position);
    vec2 barycentrics = seen.solidAngle > 0.0f
                            ? barycentricsTowards(emitter, point.position, sampleSphericalTriangle(seen, u))
                            : sampleTriangle(u);
    vec3 toTarget =
        emitter.corner + emitter.firstEdge * barycentrics.x + emitter.secondEdge * barycentrics.y - point.position;
    float separation = length(toTarget);
    vec3 direction = toTarget / max(separation, 1e-30f);
    float cosine = abs(dot(direction, triangle.normal));
    float brdfPdf = cosinePdf(point, direction);
    float pdf = emitterPdf(emitter, seen.solidAngle, selected.pmf, separation, cosine);
    if (brdfPdf <= 0.0f || pdf <= 0.0f || failsAlphaTest(scene, emitter.triangle, barycentrics)) return noLight(point);

    float misWeight = emitter.triangle < scene.constants.tracedTriangles ? powerHeuristic(pdf, brdfPdf) : 1.0f;
    float weight = coverageAt(scene, triangle, material, barycentrics) * kPi * brdfPdf * misWeight / pdf;
    float end = max(0.0f, separation - (triangle.rayOffset + kRounding * separation) / max(cosine, 1e-6f));
    return shadowRay(point, direction, end, emissionAt(scene, emitter, barycentrics, -direction) * weight,
                     material.group);
}

// Where a point has both, its samples of the sky are shared equally between the portals and the picture.
KILN_FN float portalShareOf(KILN_IN(SceneConstants) scene) { return scene.skyPdfPerNit > 0.0f ? 0.5f : 1.0f; }

// The pdf of sampleSkyLight for `sky`'s direction.
KILN_FN float skyLightPdf(KILN_IN(Tables) scene, vec3 position, vec3 normal, KILN_IN(SkySample) sky) {
    float throughPortals = portalsPdf(scene, position, normal, sky.direction);
    return throughPortals < 0.0f ? sky.pdf : mix(sky.pdf, throughPortals, portalShareOf(scene.constants));
}

KILN_FN ShadowRay sampleSkyLight(KILN_IN(Tables) scene, KILN_IN(SurfacePoint) point, vec2 u) {
    float choice = u.x;
    bool triesPortals = scene.constants.portalCount > 0u && choose(choice, portalShareOf(scene.constants));
    u.x = choice;
    vec3 direction = triesPortals ? samplePortals(scene, point.position, point.normal, u) : vec3(0.0f);
    bool throughPortal = dot(direction, direction) > 0.0f;
    if (!throughPortal && scene.constants.skyPdfPerNit <= 0.0f) return noLight(point);
    SkySample sky = throughPortal ? evaluateSky(scene, direction) : sampleSky(scene, u);
    float brdfPdf = cosinePdf(point, sky.direction);
    float pdf = skyLightPdf(scene, point.position, point.normal, sky);
    if (pdf <= 0.0f) return noLight(point);
    return shadowRay(point, sky.direction, kFar, sky.radiance * (kPi * brdfPdf * powerHeuristic(pdf, brdfPdf) / pdf),
                     0u);
}

// Selects a sun by weighted reservoir sampling, in proportion to a bound on its illuminance.
KILN_FN SampledLight selectSun(KILN_IN(Tables) scene, vec3 normal, KILN_INOUT(float) u) {
    SampledLight selected = {0u, 0.0f};
    float total = 0.0f;
    for (uint i = 0u; i < scene.constants.sunCount; ++i) {
        KILN_IN(PackedLight) sun = lightAt(scene, i);
        float cosine = cosSubClamped(-dot(normal, sun.direction), 1.0f - sun.radius, sineFromCosine(1.0f - sun.radius));
        float weight = luminance(sun.intensity) * (isProbe(normal) ? kProbeCosine : cosine);
        if (weight <= 0.0f) continue;
        total += weight;
        if (choose(u, weight / total)) {
            selected.link = i;
            selected.pmf = weight;
        }
    }
    if (total > 0.0f) selected.pmf /= total;
    return selected;
}

// A driver that knows of none defines this as false, so that their code is left out.
#ifndef KILN_MAY_HAVE_AREA_LIGHTS
#define KILN_MAY_HAVE_AREA_LIGHTS true
#endif

KILN_FN ShadowRay samplePunctualLight(KILN_IN(Tables) scene, uint index, KILN_IN(SurfacePoint) point, vec2 u) {
    KILN_IN(PackedLight) light = lightAt(scene, index);
    bool sun = index < scene.constants.sunCount || scene.constants.lightNodeCount == 0u;
    if (sun) return sampleSun(point, light, u);
    return KILN_MAY_HAVE_AREA_LIGHTS && light.type != kLightLamp ? sampleAreaLight(scene, point, light, u)
                                                                 : sampleLamp(scene, point, light, u);
}

KILN_FN bool samplesSky(KILN_IN(SceneConstants) scene) { return scene.skyPdfPerNit > 0.0f || scene.portalCount > 0u; }

KILN_FN bool hasLightSet(KILN_IN(Tables) scene, uint lightSet) {
    if (lightSet == kLightSetSuns) return scene.constants.sunCount > 0u;
    if (lightSet == kLightSetTree) return scene.constants.lightNodeCount > 0u;
    return samplesSky(scene.constants);
}

KILN_FN uint lightSetCount(KILN_IN(SceneConstants) scene) {
    return uint(scene.sunCount > 0u) + uint(scene.lightNodeCount > 0u) + uint(samplesSky(scene));
}

// Whether BRDF sampling can find light, which it does only at emitters and the sky.
KILN_FN bool glows(KILN_IN(SceneConstants) scene) {
    return scene.emitterCount > 0u || largest(scene.skyRadiance) > 0.0f;
}

KILN_FN ShadowRay sampleSelectedLight(KILN_IN(Tables) scene, KILN_IN(SurfacePoint) point, SampledLight selected,
                                      vec2 u) {
    if (selected.pmf <= 0.0f) return noLight(point);
    if ((selected.link & kLeafEmitter) != 0u) return sampleEmitter(scene, point, selected, u);
    ShadowRay shadow = samplePunctualLight(scene, selected.link & kLeafIndexMask, point, u);
    shadow.lux /= selected.pmf;
    return shadow;
}

// Next-event estimation: one sample of a light set that the scene has. What is left of u.x after selecting a light goes
// to the point on it, so that both are stratified together.
KILN_FN ShadowRay sampleLight(KILN_IN(Tables) scene, uint lightSet, KILN_IN(SurfacePoint) point, vec2 u) {
    if (lightSet == kLightSetSky) return sampleSkyLight(scene, point, u);
    float choice = u.x;
    SampledLight selected = lightSet == kLightSetSuns ? selectSun(scene, point.normal, choice)
                                                      : sampleLightTree(scene, point.position, point.normal, choice);
    return sampleSelectedLight(scene, point, selected, vec2(choice, u.y));
}

KILN_END_KERNEL

#endif
