#include "kiln/atlas/assembly.hpp"

#include "kiln/atlas/footprint.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

void writeUvs(const PlacedChart& placed, int pageSize, ReceiverLayout& receiver) {
    for (size_t slot = 0; slot < placed.chart->triangles.size(); ++slot) {
        const size_t triangle = placed.chart->triangles[slot];
        receiver.pages[triangle] = uint16_t(placed.page);
        for (size_t k = 0; k < 3; ++k) {
            receiver.uvs[receiver.cut->indices[3 * triangle + k]] = placed.cornerOnPage(slot, k) / float(pageSize);
        }
    }
}

}  // namespace

PlacedChart placedChart(const ChartInstance& piece, const PackedRect& rect) {
    const glm::bvec2 collapsed = glm::equal(rect.cells, ivec2(0));
    const QuarterTurns turn(rect.turns, rect.cells + 1);
    return {.instance = piece.instance,
            .chart = piece.chart,
            .detail = piece.detail,
            .finestNeighbour = piece.finestNeighbour,
            .minRayOffset = piece.minRayOffset,
            .isSheet = piece.isSheet,
            .scale = glm::mix(vec2(rect.cells), vec2(PlacedChart::kCollapsedWidth), collapsed),
            .offset = glm::mix(vec2(0), vec2(-PlacedChart::kCollapsedWidth / 2), collapsed),
            .gridSize = rect.cells + 1,
            .page = rect.page,
            .pageOrigin = rect.corner + turn.origin,
            .stepX = turn.stepX,
            .stepY = turn.stepY,
            .side = piece.side};
}

Atlas assemble(ChartSet charts, const Packing& packing) {
    Atlas atlas{{packing.pageSize, packing.pageCount, packing.texelsPerMetre, {}, charts.plan}};
    struct Job {
        const UnwrappedMesh* mesh;
        uint32_t instance;
        size_t firstPiece;
    };
    std::vector<Job> jobs;
    size_t pieces = 0;
    for (const UnwrappedMesh& mesh : charts.meshes) {
        for (const uint32_t instance : mesh.instances)
            jobs.push_back({&mesh, instance, std::exchange(pieces, pieces + mesh.charts->size())});
    }
    atlas.charts.resize(pieces);
    atlas.layout.receivers.resize(jobs.size());
    parallelFor(jobs.size(), 1 + jobs.size() / 4096, [&](size_t j) {
        const UnwrappedMesh& mesh = *jobs[j].mesh;
        ReceiverLayout& receiver = atlas.layout.receivers[j] = {jobs[j].instance,
                                                                mesh.cut,
                                                                std::vector<vec2>(mesh.cut->sourceVertices.size()),
                                                                std::vector<uint16_t>(mesh.mesh->triangleCount()),
                                                                {},
                                                                mesh.subdivision};
        for (uint32_t number = 0; number < mesh.charts->size(); ++number) {
            const size_t p = jobs[j].firstPiece + number;
            PlacedChart& placed = atlas.charts[p] = placedChart(charts.pieces[p], packing.rects[p]);
            // A small chart's texels lie closer than its light alone would need.
            const vec2 spacing =
                charts.pieces[p].sizeMetres * packing.texelsPerMetre / vec2(glm::max(packing.rects[p].cells, 1));
            if (placed.detail < 1) placed.detail = std::clamp(1 / std::max(spacing.x, spacing.y), placed.detail, 1.0f);
            placed.number = number;
            placed.mesh = mesh.mesh.get();
            writeUvs(placed, packing.pageSize, receiver);
        }
    });
    for (UnwrappedMesh& mesh : charts.meshes) {
        atlas.meshCharts.push_back(std::move(mesh.charts));
        atlas.meshes.push_back(std::move(mesh.mesh));
    }
    return atlas;
}

}  // namespace kiln
