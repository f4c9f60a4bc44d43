#include "kiln/bake/stage_functions.hpp"

#include "kiln/bake/highlights.hpp"
#include "kiln/bake/reflection_capture.hpp"
#include "kiln/probes/probe_placement.hpp"
#include "kiln/reflections/probe_assignment.hpp"
#include "kiln/reflections/probe_selection.hpp"

namespace kiln {
namespace {

HighlightLight describeLight(const kernel::PackedLight& light, dvec3 origin) {
    const bool sun = light.type == kernel::kLightSun;
    return {sun, sun ? dvec3(-light.direction) : origin + dvec3(light.position), light.intensity,
            sun ? kernel::sineFromCosine(1 - light.radius) : light.radius, light.group & kernel::kGroupMask};
}

// The sun may reach any part of a room, but a lamp that the probe cannot see is likely to be in another.
std::vector<uint32_t> strongestLightsAt(vec3 position, std::span<const uint32_t> lights,
                                        const GeometryIndex& geometry) {
    std::vector<std::pair<float, uint32_t>> ranked;
    for (uint32_t l = 0; l < lights.size(); ++l) {
        const kernel::PackedLight& light = geometry.scene().tables.lights[lights[l]];
        const float metres = std::max(glm::distance(light.position, position), 1e-3f);
        if (light.type == kernel::kLightSun) {
            ranked.emplace_back(-luminance(light.intensity), l);
        } else if (!geometry.blocked(position, towardsLight(light, position), 0.99f * metres - light.radius)) {
            ranked.emplace_back(-luminance(light.intensity) / (metres * metres), l);
        }
    }
    std::ranges::sort(ranked);
    std::vector<uint32_t> strongest(std::min<size_t>(ranked.size(), BakedReflections::kHighlightsPerTexel));
    for (size_t k = 0; k < strongest.size(); ++k) strongest[k] = ranked[k].second;
    return strongest;
}

Rgba8 bytesOfCodes(uint32_t low, uint32_t high) { return {low & 255, low >> 8, high & 255, high >> 8}; }

}  // namespace

PlacedReflections placeReflections(const BakeContext& bake, const PreparedBake& prepared) {
    if (!bakesReflections(bake.scene, bake.settings)) return {};
    const GeometryIndex& geometry = bake.geometry();
    const std::vector<ProbeSpace> spaces =
        chooseReflectionProbes(bake.scene, bake.settings, prepared.atlas, prepared.texels, geometry);
    PlacedReflections placed{{reflectionSideFor(bake.scene, bake.settings)}};
    BakedReflections& baked = placed.reflections;
    const std::vector<uint32_t> lights = lightsWithHighlights(*bake.flat);
    for (const uint32_t l : lights)
        baked.lights.push_back(describeLight(bake.flat->tables.lights[l], geometry.origin()));
    for (const ProbeSpace& space : spaces) {
        baked.probes.push_back({.position = geometry.origin() + dvec3(space.position),
                                .axes = space.axes,
                                .box = space.box,
                                .lights = strongestLightsAt(space.position, lights, geometry)});
    }
    baked.ofLightProbes = assignToGrid(prepared.probes.grid, spaces, geometry);

    // A grid that the user has spaced may be too coarse to tell rooms apart, or not be there at all.
    const bool ownGrid = bake.settings.probeSpacingMetres.has_value();
    const ProbeGrid grid =
        ownGrid ? placeProbes(refineProbes(layOutProbes(bake.scene, {}).value(), geometry), geometry).grid
                : prepared.probes.grid;
    placed.blends = assignToTexels(prepared.texels, prepared.graph, grid,
                                   ownGrid ? assignToGrid(grid, spaces, geometry) : baked.ofLightProbes, geometry);
    return placed;
}

BakedLighting addReflections(const BakeContext& bake, const PreparedBake& prepared, PlacedReflections placed,
                             std::span<const vec4> highlights, BakedLighting baked) {
    baked.reflections = std::move(placed.reflections);
    if (baked.reflections.empty()) return baked;
    captureReflections(bake, prepared, baked.pages, baked.reflections);
    const auto codeAt = [&](uint32_t i, int k) { return highlights.empty() ? 0 : uint32_t(highlights[i][k]); };
    for (size_t p = 0; p < baked.pages.size(); ++p) {
        baked.pages[p].specular =
            prepared.dilation.makePage(p, [&](uint32_t i) { return bytesOfCodes(placed.blends[i], codeAt(i, 0)); });
        if (baked.reflections.lights.size() > 1)
            baked.pages[p].moreHighlights =
                prepared.dilation.makePage(p, [&](uint32_t i) { return bytesOfCodes(codeAt(i, 1), codeAt(i, 2)); });
    }
    return baked;
}

}  // namespace kiln
