// Unidirectional path tracing (Kajiya, "The Rendering Equation", 1986) with a Lambertian BRDF, next-event estimation,
// multiple importance sampling (MIS) and Russian roulette. These are the steps of a path: each device's driver strings
// them together and traces the rays between them.
#ifndef KILN_KERNEL_PATH_H
#define KILN_KERNEL_PATH_H

#include "kiln/kernel/gather_point.h"
#include "kiln/kernel/groups.h"
#include "kiln/kernel/harmonics.h"
#include "kiln/kernel/volume.h"

KILN_BEGIN_KERNEL

// The bounce limit that stands for "unlimited". Russian roulette ends nearly all paths long before it.
KILN_CONST uint kMaxBounces = 128u;

// Russian roulette starts once throughput falls below this fraction of its initial value.
KILN_CONST float kRouletteThroughput = 0.125f;

// The sampler dimensions of each path vertex.
KILN_CONST uint kDimensionDirection = 0u;
KILN_CONST uint kDimensionFootprint = 1u;  // Only the first vertex has a footprint,
KILN_CONST uint kDimensionLobe = 1u;       // and only later ones choose between reflection and transmission.
KILN_CONST uint kDimensionRoulette = 2u;
KILN_CONST uint kDimensionLightSets = 3u;  // One for each light set.
KILN_CONST uint kDimensionLayers = kDimensionLightSets + kLightSetCount;
KILN_CONST uint kDimensionsPerVertex = kDimensionLayers + kMaxLayers;

struct Path {
    Ray ray;
    vec3 throughput;  // Lux at the gather point for each nit that comes back along the ray.
    float pdf;        // The solid-angle pdf of the ray's direction, for MIS.
    vec3 normal;      // At the ray's origin.
    uint bounces;
    vec3 arrival;  // The first ray's direction.
    uint layers;   // Translucent surfaces that the ray has gone through.
    uint medium;   // See volume.h.
};

// A point's progress, kept from one sweep to the next. All zero at the start.
struct PointState {
    uint samplesDone;
    uint pathIsLive;
    float batchBrightness;
    Path path;
};

struct SweepCounters {
    uint rays;
    uint samples;
    uint unfinished;  // Blocks that need more samples.
    uint fetched;     // A GPU's place in the list of blocks.
};

struct Contribution {
    vec3 lux;
    uint group;
};

// The scalar that variance and light direction are measured by. Unlike luminance, it gives blue its full weight.
KILN_FN float brightnessOf(vec3 lux) { return (lux.x + lux.y + lux.z) * (1.0f / 3.0f); }

// A probe sample's contribution to one spherical-harmonic coefficient of radiance.
KILN_FN vec3 projectOntoHarmonic(vec3 lux, vec3 direction, uint index) {
    return lux * (harmonic(index, direction) / kProbeCosine);
}

// Whether a batch ends after `done` samples. Variance is estimated from the squares of the batches' sums.
KILN_FN bool endsBatch(uint done, uint sampleCount, uint batchSize) {
    return (done & (batchSize - 1u)) == 0u || done == sampleCount;
}

// False for zero, NaN and the overflow of a sample that lands on a lamp, which must not poison a sum.
KILN_FN bool isValidSample(float brightness) { return isPositiveBelow(brightness, 1e17f); }

KILN_FN uint dimensionOf(uint vertex, uint use) { return vertex * kDimensionsPerVertex + use; }
KILN_FN uint lightSetDimension(uint vertex, uint lightSet) {
    return dimensionOf(vertex, kDimensionLightSets + lightSet);
}

KILN_FN bool isBackSample(KILN_IN(GatherPoint) point, uint index) { return isTwoSided(point) && (index & 1u) != 0u; }

KILN_FN Sampler samplerFor(KILN_IN(GatherPoint) point, uint seed, uint index) {
    return makeSampler(combineKeys(point.key, isBackSample(point, index) ? ~seed : seed),
                       isTwoSided(point) ? index >> 1u : index);
}

KILN_FN SharedSampler sharedSamplerFor(KILN_IN(GatherPoint) point, uint seed, uint index) {
    SharedSampler rng = {combineKeys(~(point.key >> kPointRankBits), isBackSample(point, index) ? ~seed : seed),
                         (isTwoSided(point) ? index >> 1u : index) ^ (point.flags >> kPointOffsetShift)};
    return rng;
}

KILN_FN bool isView(vec3 normal, vec3 faceNormal) { return isProbe(faceNormal) && !isProbe(normal); }

// From -1 to 1, with a pdf of 1 - |x|.
KILN_FN float sampleTent(float u) { return u < 0.5f ? sqrt(2.0f * u) - 1.0f : 1.0f - sqrt(2.0f - 2.0f * u); }

// Where in a point's footprint, and on which side, sample `index` starts. `u` comes from kDimensionFootprint.
KILN_FN SurfacePoint sampleFootprint(KILN_IN(GatherPoint) point, uint pass, vec2 u, uint index) {
    float side = isBackSample(point, index) ? -1.0f : 1.0f;
    // Only shadows' edges need a wide filter. The rest keeps its contact shadows with half of it.
    u = vec2(sampleTent(u.x), sampleTent(u.y)) * (pass == kPassDirect || pass == kPassShadow ? 1.0f : 0.5f);
    if (pass == kPassPaths && isView(point.normal, point.faceNormal)) {
        SurfacePoint view = {point.position, normalize(point.normal + point.halfU * u.x + point.halfV * u.y),
                             vec3(0.0f)};
        return view;
    }
    SurfacePoint origin = {
        point.position + point.halfU * u.x + point.halfV * u.y + point.faceNormal * (side * point.rayOffset),
        point.normal * side, point.faceNormal * side};
    return origin;
}

KILN_FN vec3 cosineAboutZ(vec2 u) { return vec3(sqrt(u.x) * cosSinOfTurns(u.y), sqrt(1.0f - u.x)); }

// Cosine-weighted directions about +Z, which can be drawn before the surface is known.
KILN_FN vec3 sampleFirstDirection(SharedSampler rng) { return cosineAboutZ(sampleShared(rng, 0u)); }
KILN_FN vec3 sampleLocalDirection(Sampler rng, uint bounces) {
    return cosineAboutZ(sample2D(rng, dimensionOf(bounces, kDimensionDirection)));
}

// Samples the Lambertian BRDF at `point`. The cosine cancels against the pdf, so throughput is unchanged. At a probe,
// doubling the polar angle of a cosine-weighted direction makes it uniform over the sphere.
KILN_FN void scatter(KILN_INOUT(Path) path, KILN_IN(SurfacePoint) point, vec3 localDirection) {
    vec3 direction = isProbe(point.normal)
                         ? localDirection * (2.0f * localDirection.z) - vec3(0.0f, 0.0f, 1.0f)
                         : mirrorAboveFace(fromLocalFrame(point.normal, localDirection), point.faceNormal);
    Ray ray = {point.position, 0.0f, direction, kFar};
    path.ray = ray;
    path.pdf = cosinePdf(point, ray.direction);
    path.normal = point.normal;
    path.layers = 0u;
    path.medium = kNone;
    if (path.bounces == 0u && isView(point.normal, point.faceNormal)) {
        path.ray.direction = point.normal;
        path.pdf = kFar;  // No light was sampled, so it takes all the weight.
    }
}

KILN_FN Path startPath(KILN_IN(SurfacePoint) point, vec3 localDirection) {
    Path path;
    path.throughput = vec3(kPi);
    path.bounces = 0u;
    scatter(path, point, localDirection);
    path.arrival = path.ray.direction;
    return path;
}

// The sky's contribution to a path that has escaped, MIS-weighted against sampling the sky.
KILN_FN Contribution skyLight(KILN_IN(Tables) scene, KILN_IN(Path) path) {
    SkySample sky = evaluateSky(scene, path.ray.direction);
    float pdf = skyLightPdf(scene, path.ray.origin, path.normal, sky);
    float misWeight = pdf > 0.0f ? powerHeuristic(path.pdf, pdf) : 1.0f;
    Contribution light = {path.throughput * sky.radiance * misWeight, 0u};
    return light;
}

// An emitter's contribution to a path that has hit it, MIS-weighted against next-event estimation.
KILN_FN Contribution emittedLight(KILN_IN(Tables) scene, KILN_IN(Path) path, Hit hit, KILN_IN(Surface) surface) {
    Contribution light = {vec3(0.0f), 0u};
    KILN_IN(PackedTriangle) triangle = triangleAt(scene, hit.triangle);
    if (triangle.emitter == kNone) return light;
    KILN_IN(PackedEmitter) emitter = emitterAt(scene, triangle.emitter);
    float pmf = lightTreePmf(scene, path.ray.origin, path.normal, emitter.bitTrail);
    float pdf = emitterPdf(emitter, projectEmitter(emitter, path.ray.origin).solidAngle, pmf, hit.distance,
                           dot(path.ray.direction, triangle.normal));
    light.lux = path.throughput * emissionAt(scene, emitter, hit.barycentrics, -path.ray.direction) *
                (surface.coverage * powerHeuristic(path.pdf, pdf));
    light.group = materialAt(scene, triangle.material).group;
    return light;
}

// Chooses between scattering and specular transmission, which is not counted as a bounce. True for transmission.
KILN_FN bool passThrough(KILN_IN(Tables) scene, KILN_INOUT(Path) path, Hit hit, KILN_IN(Surface) surface, Sampler rng,
                         uint maxBounces) {
    float transmitted = largest(surface.transmittance);
    if (transmitted <= 0.0f || path.layers == kMaxLayers) return false;
    float scattered = largest(surface.albedo) + largest(surface.diffuseTransmittance);
    float probability = path.bounces < maxBounces ? transmitted / (transmitted + scattered) : 1.0f;
    if (sample1D(rng, dimensionOf(path.bounces, kDimensionLayers + path.layers)) >= probability) {
        path.throughput /= 1.0f - probability;
        return false;
    }
    path.throughput *= surface.transmittance / probability;
    path.medium = mediumBeyond(scene, path.ray, hit, path.medium);
    path.ray = continuePast(path.ray, hit);
    ++path.layers;
    return true;
}

struct BsdfSample {
    vec3 weight;
    bool transmits;  // The path goes on from the far side.
};

// Chooses between the diffuse BRDF and the diffuse BTDF, in proportion to their albedos.
KILN_FN BsdfSample sampleBsdf(KILN_IN(Path) path, KILN_IN(Surface) surface, Sampler rng) {
    BsdfSample lobe = {surface.albedo, false};
    float transmitted = largest(surface.diffuseTransmittance);
    if (transmitted <= 0.0f) return lobe;
    float total = transmitted + largest(surface.albedo);
    lobe.transmits = sample1D(rng, dimensionOf(path.bounces + 1u, kDimensionLobe)) * total < transmitted;
    vec3 colour = lobe.transmits ? surface.diffuseTransmittance : surface.albedo;
    lobe.weight = colour * (total / max(largest(colour), 1e-30f));
    return lobe;
}

// Applies the BSDF's weight and counts a bounce. False if the path ends instead.
KILN_FN bool bounce(KILN_INOUT(Path) path, KILN_IN(BsdfSample) lobe, uint maxBounces) {
    path.throughput *= lobe.weight;
    ++path.bounces;
    return path.bounces <= maxBounces && largest(path.throughput) > 0.0f;
}

// The contribution of irradiance `lux` at the latest vertex. The BRDF is albedo / pi, and throughput has the albedo.
KILN_FN vec3 reflectedLux(KILN_IN(Path) path, vec3 lux) { return path.throughput * lux * (1.0f / kPi); }

// The next ray's origin: the hit, moved back along the ray and off the plane by the ray offset. Moving back keeps a hit
// in a corner on this side of the next wall.
KILN_FN SurfacePoint spawnPoint(KILN_IN(Tables) scene, KILN_IN(Ray) ray, Hit hit, bool farSide) {
    Plane plane = planeOf(scene, hit.triangle, hit.instance);
    float side = (dot(plane.normal, ray.direction) < 0.0f) != farSide ? 1.0f : -1.0f;
    vec3 position = ray.origin + ray.direction * max(0.0f, hit.distance * (1.0f - kRounding) - plane.rayOffset);
    float height = side * (dot(plane.normal, position) - plane.offset);
    vec3 normal = plane.normal * side;
    SurfacePoint point = {position + normal * max(0.0f, plane.rayOffset - height), normal, normal};
    return point;
}

// Russian roulette (Arvo and Kirk, "Particle Transport and Image Synthesis", 1990): whether the path traces another
// ray. After the last bounce, that ray can only find the sky or an emitter.
KILN_FN bool survivesRoulette(KILN_IN(Tables) scene, KILN_INOUT(Path) path, Sampler rng, uint maxBounces) {
    if (path.bounces == maxBounces && !glows(scene.constants)) return false;
    float probability = largest(path.throughput) / (kPi * kRouletteThroughput);
    if (probability >= 1.0f) return true;
    path.throughput /= probability;
    return sample1D(rng, dimensionOf(path.bounces, kDimensionRoulette)) < probability;
}

// Whether a path may end in the radiance cache, which holds up to maxBounces - 1 bounces.
KILN_FN bool mayReadCache(KILN_IN(Path) path, uint maxBounces) {
    return path.bounces == 1u || maxBounces == kMaxBounces;
}

KILN_FN bool isInnerNode(KILN_IN(CacheTriangle) node) {
    return node.firstTexel >= kCacheInnerNode && node.firstTexel != kNone;
}

// The child that holds a hit. Below a node that divides the two sides, the hit is on the `front` of its own side.
KILN_FN uint childOf(KILN_IN(CacheTriangle) node, vec2 barycentrics, KILN_INOUT(bool) front) {
    bool second = dot(node.corners[0], barycentrics) + node.corners[1].x >= 0.0f;
    if (node.corners[1].y != 0.0f) {
        second = !front;
        front = true;
    }
    return node.firstTexel - kCacheInnerNode + uint(second);
}

// The cache's texel under a hit, or kNone. `triangle` is a leaf.
KILN_FN uint cacheTexelOf(KILN_IN(CacheTriangle) triangle, CacheInstance instance, vec2 barycentrics, bool front,
                          uint pageSize) {
    if (triangle.firstTexel == kNone || !front) return kNone;
    vec2 at = clamp(uvAt(triangle.corners[0], triangle.corners[1], triangle.corners[2], barycentrics) + instance.shift,
                    vec2(0.0f), vec2(float(pageSize - 1u)));
    return triangle.firstTexel + instance.pageOffset + uint(at.y) * pageSize + uint(at.x);
}

KILN_END_KERNEL

#endif
