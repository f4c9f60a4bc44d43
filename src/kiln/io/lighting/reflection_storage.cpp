#include "kiln/io/lighting/sections.hpp"

#include <bit>
#include <glm/gtc/quaternion.hpp>

#include "kiln/baked/encoding.hpp"
#include "kiln/io/scene/scene_reader.hpp"
#include "kiln/scene/mirrors.hpp"

namespace kiln {
namespace {

Json listOf(dvec3 v) { return {v.x, v.y, v.z}; }

dvec3 readVector(const Field& stored, bool mayBeNegative = true) {
    dvec3 v;
    stored.numbers(&v.x, 3);
    if (!isFinite(vec3(v)) || (!mayBeNegative && largest(-v) > 0))
        stored.reject("expected three finite numbers{}", mayBeNegative ? "" : " from 0 up");
    return v;
}

float readAmount(const Field& stored) {
    const auto amount = float(stored.number());
    if (!(amount >= 0) || std::isinf(amount)) stored.reject("expected a finite number from 0 up");
    return amount;
}

// The largest, since an engine looks through them in every frame.
Json storeMirrors(const GltfDocument& document, const Scene& scene) {
    constexpr size_t kMaxMirrors = 256;
    const float leastRadius = 0.1f * nominalMetre(scene);
    std::vector<std::pair<Mirror, uint64_t>> found;
    for (const Instance& instance : scene.instances) {
        if (!instance.still || !instance.drawn || !instance.material) continue;
        for (const Mirror& own : findMirrors(*instance.mesh, *instance.material)) {
            const Mirror mirror = transformed(own, instance.worldFromMesh);
            if (mirror.normal != vec3(0) && (instance.material->mirror || mirror.radius >= leastRadius))
                found.emplace_back(mirror, primitiveOf(document, instance.id)["material"].whole());
        }
    }
    std::ranges::stable_sort(found, std::greater(), [](const auto& each) { return each.first.radius; });
    Json stored = Json::array();
    for (const auto& [mirror, material] : std::span(found).first(std::min(found.size(), kMaxMirrors))) {
        stored.push_back({{"material", material},
                          {"centre", listOf(mirror.centre)},
                          {"normal", listOf(mirror.normal)},
                          {"radius", mirror.radius}});
    }
    return stored;
}

// A surface shows a small part of what it reflects, and the sharpest level is noisy, so it takes coarser steps than
// light.
Encoded encodeAtlas(const BakedLighting& lighting, bool compress) {
    constexpr float kStepsPerStop = 16;
    const BakedReflections& reflections = lighting.reflections;
    const float largestScale = std::ranges::max(reflections.probes, {}, &ReflectionProbe::scale).scale;
    const HdrPrecision precision{kStepsPerStop, usualLuxOf(lighting) / (kPi * largestScale)};
    return encodeTexels(decodeHdr({reflections.atlas}), compress ? std::optional(precision) : std::nullopt);
}

ReflectionProbe readReflectionProbe(const Field& stored, const Field& lights, size_t groups) {
    const dvec4 turn = stored["rotation"].vector(dvec4(0, 0, 0, 1));
    if (!(std::abs(glm::length(turn) - 1) < 1e-3)) stored["rotation"].reject("expected a unit quaternion");
    ReflectionProbe probe{readVector(stored["position"]),
                          glm::mat3_cast(glm::dquat(turn.w, turn.x, turn.y, turn.z)),
                          {readVector(stored["low"]), readVector(stored["high"])},
                          readAmount(stored["scale"])};
    if (largest(probe.box.low - probe.box.high) > 0) stored["low"].reject("it is above \"high\"");
    if (stored["groups"].size() != groups) stored["groups"].reject("expected one for each of {} light groups", groups);
    for (const Field& share : stored["groups"].items()) probe.groupShares.emplace_back(readVector(share, false));
    for (const Field& light : stored["lights"].items()) probe.lights.push_back(light.indexInto(lights));
    return probe;
}

HighlightLight readHighlightLight(const Field& stored, size_t groups) {
    const bool sun = bool(stored["towards"]);
    if (stored["group"].whole(0) >= std::max<size_t>(groups, 1)) stored["group"].reject("there is no such light group");
    return {sun, readVector(stored[sun ? "towards" : "position"]), readVector(stored["intensity"], false),
            readAmount(stored["radius"]), uint32_t(stored["group"].whole(0))};
}

}  // namespace

Json describeReflectionProbe(const ReflectionProbe& probe) {
    const glm::quat turn = glm::quat_cast(probe.axes);
    return {{"position", listOf(probe.position)},
            {"rotation", {turn.x, turn.y, turn.z, turn.w}},
            {"low", listOf(probe.box.low)},
            {"high", listOf(probe.box.high)},
            {"scale", probe.scale}};
}

Json storeReflections(GltfDocument& document, const Scene& scene, const BakedLighting& lighting, bool compress) {
    const BakedReflections& reflections = lighting.reflections;
    Json stored{{"side", reflections.side},
                {"probes", Json::array()},
                {"lights", Json::array()},
                {"mirrors", storeMirrors(document, scene)}};
    for (const ReflectionProbe& probe : reflections.probes) {
        Json own = describeReflectionProbe(probe);
        own["lights"] = probe.lights;
        for (const vec3 share : probe.groupShares) own["groups"].push_back(listOf(share));
        stored["probes"].push_back(std::move(own));
    }
    for (const HighlightLight& light : reflections.lights) {
        stored["lights"].push_back({{light.isSun ? "towards" : "position", listOf(light.position)},
                                    {"intensity", listOf(light.intensity)},
                                    {"radius", light.radius},
                                    {"group", light.group}});
    }
    if (!reflections.probes.empty()) stored["atlas"] = store(document, encodeAtlas(lighting, compress));
    if (!reflections.ofLightProbes.empty())
        stored["ofLightProbes"] = store(document, encodeTable(reflections.ofLightProbes, compress));
    return stored;
}

BakedReflections readReflections(const GltfDocument& document, const Field& stored, size_t groups, size_t lightProbes) {
    using Limits = BakedReflections;
    const uint64_t side = stored["side"].whole();
    if (!std::has_single_bit(side) || side <= Limits::kSmallestSide || side > Limits::kLargestSide)
        stored["side"].reject("expected a power of two from {} to {}", 2 * Limits::kSmallestSide, Limits::kLargestSide);
    if (stored["probes"].size() > Limits::kMaxProbes)
        stored["probes"].reject("expected at most {}", Limits::kMaxProbes);
    if (stored["lights"].size() > Limits::kMaxLights)
        stored["lights"].reject("expected at most {}", Limits::kMaxLights);
    BakedReflections reflections{int(side)};
    for (const Field& light : stored["lights"].items()) reflections.lights.push_back(readHighlightLight(light, groups));
    for (const Field& probe : stored["probes"].items())
        reflections.probes.push_back(readReflectionProbe(probe, stored["lights"], groups));
    if (const Field atlas = stored["atlas"]; !reflections.probes.empty()) {
        reflections.atlas = encodeHdr(readTexels(document, atlas), 1.0f).image;
        if (ivec2(reflections.atlas.width, reflections.atlas.height) != reflections.atlasSize())
            atlas.reject("it is not the size for {} probes", reflections.probes.size());
    }
    if (const Field assigned = stored["ofLightProbes"]; lightProbes > 0) {
        reflections.ofLightProbes = readTable(document, assigned);
        if (reflections.ofLightProbes.size() != lightProbes)
            assigned.reject("expected a byte for each of {} probes", lightProbes);
    }
    return reflections;
}

}  // namespace kiln
