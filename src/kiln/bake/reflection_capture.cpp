#include "kiln/bake/reflection_capture.hpp"

#include "kiln/bake/flatten.hpp"
#include "kiln/bake/highlights.hpp"
#include "kiln/bake/radiance_cache.hpp"
#include "kiln/bake/stage_functions.hpp"
#include "kiln/baked/encoding.hpp"
#include "kiln/reflections/prefilter.hpp"

namespace kiln {
namespace {

// It only adds light to what is behind it, as the light itself does.
Instance panelOf(const Light& light, uint32_t number, float metre) {
    constexpr float kCoverage = 1.0f / 1024;
    const auto [halfU, halfV] = light.halfAxes();
    const uint32_t corners = light.type == LightType::Disc ? 32 : 4;
    Mesh mesh{light.name};
    for (uint32_t k = 0; k < corners; ++k) {
        const vec2 at =
            kernel::cosSinOfTurns((float(k) + 0.5f) / float(corners)) * (corners == 4 ? std::sqrt(2.0f) : 1);
        mesh.positions.push_back(halfU * at.x - halfV * at.y + light.direction * (1e-3f * metre));
        if (k >= 2) mesh.indices.insert(mesh.indices.end(), {0, k - 1, k});
    }
    Material glow;
    glow.baseColour = {0, 0, 0, kCoverage};
    glow.emissionNits = light.intensity / kCoverage;
    glow.group = light.group;
    glow.alphaMode = AlphaMode::Blend;
    Instance panel;
    panel.id = {kNone, number};
    panel.mesh = std::make_shared<const Mesh>(std::move(mesh));
    panel.material = std::make_shared<const Material>(std::move(glow));
    panel.worldFromMesh[3] = dvec4(light.position, 1);
    return panel;
}

// The scene as a camera sees it, unless light meets the very same. Instances keep their indices.
std::optional<Scene> sceneAsDrawn(const Scene& scene, float metre) {
    Scene drawn = scene;
    bool differs = false;
    for (Instance& instance : drawn.instances) {
        if (!instance.still) continue;
        differs |= std::exchange(instance.casts, instance.drawn) != instance.drawn;
        if (!instance.material || !instance.material->unlit || instance.receives || !instance.drawn) continue;
        Material glowing = *instance.material;
        glowing.emissionNits = std::exchange(glowing.baseColour, vec4(0, 0, 0, glowing.baseColour.a));
        glowing.emissionTexture = glowing.baseColourTexture;
        glowing.group.clear();
        instance.material = std::make_shared<const Material>(std::move(glowing));
        differs = true;
    }
    for (uint32_t l = 0; l < drawn.lights.size(); ++l) {
        Light& light = drawn.lights[l];
        if (!light.hasArea() || light.mode != LightMode::Baked) continue;
        drawn.instances.push_back(panelOf(light, l, metre));
        light.intensity = vec3(0);
        differs = true;
    }
    return differs ? std::optional(std::move(drawn)) : std::nullopt;
}

// Mixed lights are not in the pages, so their direct light is added back through their shadow masks.
RadianceCache cacheOfPages(const BakeContext& bake, const PreparedBake& prepared, std::span<const LightmapPage> pages) {
    const kernel::Tables& tables = bake.flat->tables;
    const size_t stride = kernel::cacheStride(tables.constants), area = prepared.atlas.layout.texelsPerPage();
    RadianceCache cache;
    cache.lux.resize(pages.size() * area * stride);
    parallelFor(pages.size() * area, 16384, [&](size_t texel) {
        const LightmapPage& page = pages[texel / area];
        vec3* lux = &cache.lux[texel * stride];
        for (size_t g = 0; g < tables.constants.groupCount; ++g)
            lux[g] = (page.groupLux.empty() ? page.irradianceLux : page.groupLux[g]).pixels[texel % area];
        const uint32_t source = prepared.dilation.sourceAt[texel];
        for (size_t m = 0; source != kNone && m < prepared.masks.size(); ++m) {
            const kernel::PackedLight& light = tables.lights[prepared.masks[m].light];
            const GatherPoint& point = prepared.texels.points[source];
            const float visible = float(page.shadowMask.pixels[texel % area][int(prepared.masks[m].channel)]) / 255;
            lux[light.group & kernel::kGroupMask] +=
                unshadowedLux(tables, light, point.position) *
                (visible * std::max(0.0f, glm::dot(towardsLight(light, point.position), point.normal)));
        }
    });
    return cache;
}

GatherPoint viewThrough(vec3 position, ivec2 texel, int side) {
    const vec3 direction = octahedralDirection(texel, side);
    const float width = 1.5f * std::sqrt(octahedralSteradians(glm::clamp(texel, 1, side - 2), side));
    // Texels that the map's edges fold onto each other get the same samples, so that no seam shows.
    const ivec2 mirror = side - 1 - texel;
    if (texel.x == 0 || mirror.x == 0) texel.y = std::min(texel.y, mirror.y);
    if (texel.y == 0 || mirror.y == 0) texel.x = std::min(texel.x, mirror.x);
    return {.position = position,
            .key = kernel::mixBits(uint32_t(texel.y * side + texel.x)),
            .normal = direction,
            .halfU = kernel::fromLocalFrame(direction, {width, 0, 0}),
            .halfV = kernel::fromLocalFrame(direction, {0, width, 0})};
}

// Also sets the probe's group shares.
Image<vec3> traceProbe(const BakeContext& bake, const kernel::SceneConstants& scene, int side, ReflectionProbe& probe,
                       const GatherProgress& progress) {
    constexpr std::array<uint32_t, 3> kPathsByQuality{1 << 17, 1 << 18, 1 << 20};
    Image<vec3> nits(side, side);
    const auto texelOf = [&](size_t i) { return ivec2(int(i) % side, int(i) / side); };
    const BulkVector<GatherPoint> points = tabulate(nits.pixels.size(), [&](size_t i) {
        return viewThrough(probe.position - bake.flat->origin, texelOf(i), side);
    });
    const auto samples = uint32_t(kPathsByQuality.at(size_t(bake.settings.quality)) / points.size());
    const GatherSums sums = bake.gather({GatherPass::Paths, points, 0, samples, bake.seedOf(stages::kReflections),
                                         std::min(bake.sampling.bounces + 1, kernel::kMaxBounces)},
                                        progress);
    std::vector<dvec3> powers(scene.groupCount, dvec3(0));
    for (size_t i = 0; i < points.size(); ++i) {
        for (size_t g = 0; g < powers.size(); ++g) {
            const vec3 radiance = sums.light[i * scene.sumCount + g].lux / (kPi * float(samples));
            nits.pixels[i] += radiance;
            if (powers.size() > 1) powers[g] += radiance * octahedralSteradians(texelOf(i), side);
        }
    }
    dvec3 total(std::numeric_limits<double>::min());
    for (const dvec3 power : powers) total += power;
    for (size_t g = 0; powers.size() > 1 && g < powers.size(); ++g) probe.groupShares.emplace_back(powers[g] / total);
    return nits;
}

void storeInAtlas(const Image<vec3>& nits, size_t probe, BakedReflections& reflections) {
    const float scale = reflections.probes[probe].scale = hdrScaleOf(nits);
    int level = 0;
    for (const Image<vec3>& map : prefilter(nits)) {
        const ivec2 corner = reflections.cornerOf(probe, level++);
        const Image<uint32_t> packed = encodeHdr(map, scale).image;
        for (int y = 0; y < map.height; ++y)
            std::copy_n(&packed.at(0, y), map.width, &reflections.atlas.at(corner.x, corner.y + y));
    }
}

}  // namespace

void captureReflections(const BakeContext& bake, const PreparedBake& prepared, std::span<const LightmapPage> pages,
                        BakedReflections& reflections) {
    const size_t count = reflections.probes.size();
    if (count == 0) return;
    std::optional<Scene> drawn = sceneAsDrawn(bake.scene, bake.flat->metre);
    std::shared_ptr<const TraceScene> flat = bake.flat;
    if (drawn) {
        // The cache is laid out by the bake's groups, so none may go missing.
        for (const std::string& group : flat->groups) drawn->lights.push_back({.group = group, .intensity = vec3(0)});
        flat = flattenScene(*drawn, bake.options.textures, bake.options.leftOut, flat->origin);
        bake.gatherer->load(flat).value();
    }
    RadianceCache cache = cacheOfPages(bake, prepared, pages);
    cache.layout = placeOnPages(drawn ? *drawn : bake.scene, *flat, prepared.atlas.layout);
    useCache(bake, std::move(cache));

    reflections.atlas = {reflections.atlasSize().x, reflections.atlasSize().y};
    // Each is filtered while the next is traced.
    Image<vec3> traced, next;
    for (size_t p = 0; p <= count; ++p, std::swap(traced, next)) {
        const auto progress = [&](double done) {
            bake.advance(stages::kReflections, (double(p) + done) / double(count));
        };
        parallelInvoke(
            [&] {
                if (p < count)
                    next = traceProbe(bake, flat->tables.constants, reflections.side, reflections.probes[p], progress);
            },
            [&] {
                if (p > 0) storeInAtlas(traced, p - 1, reflections);
            });
    }
    useCache(bake, {});
}

}  // namespace kiln
