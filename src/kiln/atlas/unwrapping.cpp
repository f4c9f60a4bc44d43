#include "kiln/atlas/unwrapping.hpp"

#include <map>

#include "kiln/atlas/chart.hpp"
#include "kiln/atlas/chart_growth.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

std::vector<UnwrappedMesh> groupByMesh(const Scene& scene) {
    std::vector<UnwrappedMesh> meshes;
    std::map<const Mesh*, size_t> known;
    for (uint32_t i = 0; i < scene.instances.size(); ++i) {
        if (!scene.instances[i].getsLightmap()) continue;
        const auto [entry, added] = known.try_emplace(scene.instances[i].mesh.get(), meshes.size());
        if (added) meshes.push_back({scene.instances[i].mesh});
        meshes[entry->second].instances.push_back(i);
    }
    return meshes;
}

// Disconnects large triangles that are hidden in every instance, so that they take no texels in a visible chart.
void cutOffHidden(std::vector<Face>& faces, const UnwrappedMesh& unwrapped, const Scene& scene,
                  const GeometryIndex& geometry, float texelMetres) {
    constexpr float kLargeTexels = 32;
    parallelFor(faces.size(), 4, [&](size_t f) {
        const auto hides = [&, triangle = uint32_t(f)](uint32_t i) {
            const Instance& instance = scene.instances[i];
            return findVisibleSide(geometry, instance, {&triangle, 1}, texelMetres / instance.densityScale) ==
                   VisibleSide::None;
        };
        faces[f].hidden =
            faces[f].area > kLargeTexels * texelMetres * texelMetres && std::ranges::all_of(unwrapped.instances, hides);
    });
    for (Face& face : faces) {
        for (uint32_t& neighbour : face.neighbours) {
            if (neighbour != kNone && faces[neighbour].hidden != face.hidden) neighbour = kNone;
        }
    }
}

// The largest instance decides the charts, since its bevels are the widest.
void unwrap(UnwrappedMesh& unwrapped, const Scene& scene, const GeometryIndex& geometry, float texelMetres) {
    const auto volume = [&](uint32_t i) { return std::abs(glm::determinant(metricOf(scene.instances[i]))); };
    const uint32_t largestInstance = *std::ranges::max_element(unwrapped.instances, {}, volume);
    std::vector<Face> faces = buildSurfaceGraph(*unwrapped.mesh, metricOf(scene.instances[largestInstance]));
    cutOffHidden(faces, unwrapped, scene, geometry, texelMetres);
    unwrapped.charts = std::make_unique<std::vector<Chart>>(growCharts(faces, texelMetres));
    parallelFor(unwrapped.charts->size(), 64, [&](size_t c) { fitToUnitSquare((*unwrapped.charts)[c]); });
    unwrapped.cut = std::make_shared<CutMesh>(cutAlongSeams(*unwrapped.mesh, *unwrapped.charts));
}

}  // namespace

std::vector<UnwrappedMesh> unwrapMeshes(const Scene& scene, const GeometryIndex& geometry, float texelMetres) {
    std::vector<UnwrappedMesh> meshes = groupByMesh(scene);
    parallelFor(meshes.size(), 1, [&](size_t m) { unwrap(meshes[m], scene, geometry, texelMetres); });
    return meshes;
}

ChartInstance measureChart(const Chart& chart, uint32_t instance, const Scene& scene, const GeometryIndex& geometry,
                           float texelMetres) {
    const Instance& placed = scene.instances[instance];
    ChartInstance piece{instance, &chart, chartSizeMetres(chart, *placed.mesh, Placement(dmat4(metricOf(placed))))};
    // Hiding a chart of one texel saves nothing, so it is tested only if its back may show.
    const bool tiny = piece.longestSide() < texelMetres;
    if (!tiny || (placed.material && placed.material->doubleSided)) {
        piece.side = chart.hidden
                         ? VisibleSide::None
                         : findVisibleSide(geometry, placed, chart.triangles, texelMetres / placed.densityScale);
    }
    piece.isSheet = piece.side == VisibleSide::Both;
    return piece;
}

std::vector<ChartInstance> measureCharts(const std::vector<UnwrappedMesh>& meshes, const Scene& scene,
                                         const GeometryIndex& geometry, float texelMetres) {
    std::vector<ChartInstance> pieces;
    for (const UnwrappedMesh& mesh : meshes) {
        for (const uint32_t instance : mesh.instances) {
            for (const Chart& chart : *mesh.charts) pieces.push_back({instance, &chart});
        }
    }
    parallelFor(pieces.size(), 4, [&](size_t p) {
        pieces[p] = measureChart(*pieces[p].chart, pieces[p].instance, scene, geometry, texelMetres);
    });
    return pieces;
}

}  // namespace kiln
