#include "kiln/reflections/probe_assignment.hpp"

#include "kiln/probes/probe_layout.hpp"
#include "kiln/reflections/probe_selection.hpp"

namespace kiln {
namespace {

constexpr uint8_t kNoProbe = BakedReflections::kNoProbe;
constexpr uint16_t kUnassigned = 0xffff;

// 0 if it would show the wrong room.
float fitOf(const ProbeSpace& space, vec3 point, float skyThere, float metre) {
    constexpr float kMaxOutsideMetres = 2, kLeastOpenFit = 0.1f;
    const bool wrong = space.distanceToBox(point) > kMaxOutsideMetres * metre ||
                       space.fitFor(space.position, skyThere, metre) < kLeastOpenFit;
    return wrong ? 0 : space.fitFor(point, skyThere, metre);
}

uint8_t bestInSight(vec3 point, float skyThere, std::span<const ProbeSpace> spaces, const GeometryIndex& geometry) {
    uint8_t best = kNoProbe;
    float bestFit = 0;
    for (size_t p = 0; p < spaces.size(); ++p) {
        const float fit = fitOf(spaces[p], point, skyThere, geometry.scene().metre);
        if (fit > bestFit && canSee(geometry, point, spaces[p].position))
            std::tie(best, bestFit) = std::pair(uint8_t(p), fit);
    }
    return best;
}

// Where all that it could blend are alike, or the surface is matte, the nearest in sight decides.
uint16_t blendAt(const GatherPoint& point, bool glossy, const ProbeGrid& grid, std::span<const uint8_t> ofGrid,
                 const GeometryIndex& geometry) {
    const vec3 from = point.position + point.faceNormal * point.rayOffset;
    const vec3 first = grid.corner + 0.5 * grid.spacingMetres - geometry.origin();
    const vec3 ahead = from + point.faceNormal * (0.25f * std::min(geometry.scene().metre, grid.spacingMetres));
    const vec3 within = glm::clamp((ahead - first) / grid.spacingMetres, vec3(0), vec3(grid.counts - 1));
    const ProbeCube cube = cubeAround(grid, within);
    const vec3 along = within / cube.low.stepInCells() - vec3(cube.low.point);

    struct Corner {
        float weight;
        vec3 position;
        uint8_t probe;
    };
    std::array<Corner, 8> corners{};
    size_t count = 0;
    bool alike = true;
    for (int k = 0; k < 8; ++k) {
        const vec3 position = grid.positionOf(cube.probes[k]) - geometry.origin();
        if (!grid.probes[cube.probes[k]].valid || glm::dot(position - from, point.faceNormal) <= 0) continue;
        const vec3 weights = glm::mix(1.0f - along, along, vec3(cornerOfCube(k)));
        corners[count] = {weights.x * weights.y * weights.z + 1e-4f, position, ofGrid[cube.probes[k]]};
        alike &= corners[count++].probe == corners[0].probe;
    }
    std::ranges::sort(corners, std::greater(), &Corner::weight);
    std::array<float, kNoProbe + 1> sums{};
    for (const Corner& corner : std::span(corners).first(count)) {
        if (!canSee(geometry, from, corner.position)) continue;
        if (alike || !glossy) return packProbeBlend(corner.probe, corner.probe, 0);
        sums[corner.probe] += corner.weight;
    }
    const auto takeLargest = [&] {
        const auto largest = std::ranges::max_element(sums);
        return std::pair(uint32_t(largest - sums.begin()), std::exchange(*largest, 0.0f));
    };
    const auto a = takeLargest(), b = takeLargest(), c = takeLargest();
    if (a.second == 0) return kUnassigned;
    // Taking off the third keeps the blend continuous where the second and the third change places.
    return packProbeBlend(a.first, b.first, (b.second - c.second) / (a.second + b.second - 2 * c.second + 1e-6f));
}

// What sees none of the grid, as under a sofa, takes after its neighbours.
void fillOverSurface(BulkVector<uint16_t>& blends, const TexelGraph& graph) {
    constexpr int kMaxLinks = 64;
    BulkVector<uint32_t> left = indicesWhere(graph.size(), [&](size_t i) { return blends[i] == kUnassigned; });
    for (int step = 0; step < kMaxLinks; ++step) {
        const BulkVector<uint16_t> found = tabulate(left.size(), [&](size_t slot) {
            uint16_t least = kUnassigned;
            for (const uint32_t other : neighboursOf(graph[left[slot]], left[slot]))
                least = std::min(least, blends[other]);
            return least;
        });
        for (size_t slot = 0; slot < left.size(); ++slot) blends[left[slot]] = found[slot];
        if (std::erase_if(left, [&](uint32_t i) { return blends[i] != kUnassigned; }) == 0) break;
    }
}

}  // namespace

std::vector<uint8_t> assignToGrid(const ProbeGrid& grid, std::span<const ProbeSpace> spaces,
                                  const GeometryIndex& geometry) {
    constexpr int kStepsRoundCorners = 3;
    const auto positionOf = [&](size_t i) { return vec3(grid.positionOf(i) - geometry.origin()); };
    const float metre = geometry.scene().metre;
    std::vector<uint8_t> assigned(grid.probes.size(), kNoProbe);
    std::vector<float> skies(assigned.size());
    parallelFor(assigned.size(), 64, [&](size_t i) {
        if (!grid.probes[i].valid) return;
        skies[i] = skyFractionAt(geometry, positionOf(i));
        assigned[i] = bestInSight(positionOf(i), skies[i], spaces, geometry);
    });
    if (grid.empty()) return assigned;

    // Behind furniture, a point takes a neighbour's probe if that suits it far better than any in sight.
    const std::vector<std::pair<uint32_t, uint32_t>> pairs = neighbouringProbes(grid);
    const auto fitAt = [&](uint8_t probe, size_t i) {
        return probe == kNoProbe ? 0 : fitOf(spaces[probe], positionOf(i), skies[i], metre);
    };
    for (int step = 0; step < kStepsRoundCorners; ++step) {
        const std::vector<uint8_t> before = assigned;
        for (const auto& [a, b] : pairs) {
            if (before[a] == before[b] || !grid.probes[a].valid || !grid.probes[b].valid) continue;
            for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)}) {
                if (fitAt(before[from], to) > 2 * fitAt(assigned[to], to) &&
                    canSee(geometry, positionOf(from), positionOf(to)))
                    assigned[to] = before[from];
            }
        }
    }
    return assigned;
}

BulkVector<uint16_t> assignToTexels(const Texels& texels, const TexelGraph& graph, const ProbeGrid& grid,
                                    std::span<const uint8_t> ofGrid, const GeometryIndex& geometry) {
    BulkVector<uint16_t> blends = tabulate(texels.points.size(), [&](size_t i) {
        return blendAt(texels.points[i], texels.info[i].glossy, grid, ofGrid, geometry);
    });
    fillOverSurface(blends, graph);
    std::ranges::replace(blends, kUnassigned, packProbeBlend(kNoProbe, kNoProbe, 0));
    return blends;
}

}  // namespace kiln
