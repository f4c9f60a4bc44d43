#include "kiln/atlas/completion.hpp"

#include <map>

#include "kiln/atlas/assembly.hpp"
#include "kiln/atlas/footprint.hpp"
#include "kiln/core/bulk.hpp"

namespace kiln {
namespace {

vec2 sizeMetresOf(const PlacedChart& placed, const Scene& scene) {
    const Instance& instance = scene.instances[placed.instance];
    return chartSizeMetres(*placed.chart, *instance.mesh, Placement(dmat4(metricOf(instance))));
}

VisibleSide sideOf(const Atlas& atlas, const PlacedChart& placed, const Scene& scene, const RayQuery& rays) {
    const Instance& instance = scene.instances[placed.instance];
    return findVisibleSide(rays, instance, placed.chart->triangles,
                           1 / (atlas.layout.texelsPerMetre * instance.densityScale));
}

// A chart that has its texels is never taken for hidden now: those that are buried are found one by one.
void findSides(Atlas& atlas, const Scene& scene, const RayQuery& rays) {
    for (const uint32_t starved : findStarvedCharts(atlas, scene)) atlas.charts[starved].side = VisibleSide::None;
    parallelFor(atlas.charts.size(), 4, [&](size_t c) {
        PlacedChart& placed = atlas.charts[c];
        const Material* material = scene.instances[placed.instance].material.get();
        if (!material || !material->doubleSided || placed.side == VisibleSide::None) return;
        if (sideOf(atlas, placed, scene, rays) == VisibleSide::Back) placed.side = VisibleSide::Back;
    });
}

std::vector<Image<uint8_t>> takenTexels(const Atlas& atlas) {
    std::vector taken(atlas.layout.pageCount, Image<uint8_t>(atlas.layout.pageSize, atlas.layout.pageSize));
    for (const PlacedChart& placed : atlas.charts) {
        for (size_t slot = 0; slot < placed.chart->corners.size(); ++slot) {
            forEachRowInReach(placed.onGrid(slot), placed.gridSize - 1, [&](int y, int firstX, int lastX) {
                for (int x = firstX; x <= lastX; ++x) {
                    const ivec2 at = placed.onPage({x, y});
                    taken[placed.page].at(at.x, at.y) = 1;
                }
            });
        }
    }
    return taken;
}

}  // namespace

std::vector<uint32_t> findStarvedCharts(const Atlas& atlas, const Scene& scene) {
    constexpr float kLeastTexels = 2;
    const BulkVector<uint32_t> starved = indicesWhere(atlas.charts.size(), [&](size_t c) {
        const PlacedChart& placed = atlas.charts[c];
        if (std::max(placed.gridSize.x, placed.gridSize.y) != 2 || atlas.layout.pageSize <= 2) return false;
        const vec2 texels = sizeMetresOf(placed, scene) * atlas.layout.texelsPerMetre;
        return std::max(texels.x, texels.y) >= kLeastTexels;
    });
    return {starved.begin(), starved.end()};
}

bool isHidden(const Atlas& atlas, uint32_t chart, const Scene& scene, const RayQuery& rays) {
    return sideOf(atlas, atlas.charts[chart], scene, rays) == VisibleSide::None;
}

bool completeAtlas(Atlas& atlas, std::span<const uint32_t> uncovered, const Scene& scene, const RayQuery& rays,
                   uint32_t mostPages) {
    LightmapLayout& layout = atlas.layout;
    findSides(atlas, scene, rays);
    std::map<uint32_t, size_t> receiverOf;
    std::set<uint32_t> done;
    for (size_t r = 0; r < layout.receivers.size(); ++r)
        receiverOf[*done.insert(layout.receivers[r].instance).first] = r;
    std::vector<Unwrapped> meshes = unwrapMeshes(scene, rays, 1 / layout.texelsPerMetre, done);
    std::vector<Piece> pieces = piecesOf(meshes, scene, rays, 1 / layout.texelsPerMetre);
    const size_t firstUncovered = pieces.size();
    for (const uint32_t c : uncovered) {
        const PlacedChart& placed = atlas.charts[c];
        pieces.push_back(
            {placed.instance, placed.chart, sizeMetresOf(placed, scene), sideOf(atlas, placed, scene, rays)});
    }
    if (pieces.empty()) return true;

    const std::optional<Arrangement> found =
        arrangeInGaps(pieces, layout.texelsPerMetre, takenTexels(atlas), mostPages);
    if (!found) return false;
    layout.pageCount = found->pageCount;
    for (size_t u = 0; u < uncovered.size(); ++u) {
        PlacedChart& placed = atlas.charts[uncovered[u]];
        placed = placedChart(pieces[firstUncovered + u], found->spots[firstUncovered + u], placed.number);
        writeUvs(placed, layout.pageSize, layout.receivers[receiverOf.at(placed.instance)]);
    }
    addInstances(atlas, std::move(meshes), pieces, found->spots);
    return true;
}

}  // namespace kiln
