#include "kiln/atlas/atlas.hpp"

#include <map>

#include "kiln/atlas/arrangement.hpp"
#include "kiln/atlas/chart_growth.hpp"
#include "kiln/atlas/cut_mesh.hpp"
#include "kiln/atlas/density.hpp"
#include "kiln/atlas/footprint.hpp"
#include "kiln/atlas/kept_uvs.hpp"
#include "kiln/atlas/shared_arrangement.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

// A mesh and the instances of it that get a lightmap.
struct Unwrapped {
    const Mesh* mesh = nullptr;
    std::vector<uint32_t> instances;
    std::unique_ptr<std::vector<Chart>> charts;
    std::shared_ptr<const CutMesh> cut;
};

std::vector<Unwrapped> groupByMesh(const Scene& scene) {
    std::vector<Unwrapped> meshes;
    std::map<const Mesh*, size_t> known;
    for (uint32_t i = 0; i < scene.instances.size(); ++i) {
        if (!scene.instances[i].getsLightmap()) continue;
        const auto [entry, added] = known.try_emplace(scene.instances[i].mesh.get(), meshes.size());
        if (added) meshes.push_back({entry->first});
        meshes[entry->second].instances.push_back(i);
    }
    return meshes;
}

// From the mesh to metres that are scaled by the instance's density, so that all have texels of one size.
dmat3 metricOf(const Instance& instance) { return dmat3(instance.worldFromMesh) * double(instance.densityScale); }

// Cuts large triangles that no instance shows away from the rest, so that they do not ride along in a chart that shows.
void cutOffHidden(std::vector<Face>& faces, const Unwrapped& unwrapped, const Scene& scene, const RayQuery& rays,
                  float texelMetres) {
    constexpr float kLargeTexels = 32;
    std::vector<uint8_t> hidden(faces.size());
    parallelFor(faces.size(), 16, [&](size_t f) {
        const auto hides = [&, triangle = uint32_t(f)](uint32_t i) {
            const Instance& instance = scene.instances[i];
            return findVisibleSide(rays, instance, {&triangle, 1}, texelMetres / instance.densityScale) ==
                   VisibleSide::None;
        };
        hidden[f] = faces[f].area > kLargeTexels * texelMetres * texelMetres &&
                    std::all_of(unwrapped.instances.begin(), unwrapped.instances.end(), hides);
    });
    for (size_t f = 0; f < faces.size(); ++f) {
        faces[f].hidden = hidden[f];
        for (uint32_t& neighbour : faces[f].neighbours) {
            if (neighbour != kNone && hidden[neighbour] != hidden[f]) neighbour = kNone;
        }
    }
}

// The largest instance decides the charts, since its bevels are the widest.
void unwrap(Unwrapped& unwrapped, const Scene& scene, const RayQuery& rays, float texelMetres) {
    const auto volume = [&](uint32_t i) { return std::abs(glm::determinant(metricOf(scene.instances[i]))); };
    const uint32_t model = *std::max_element(unwrapped.instances.begin(), unwrapped.instances.end(),
                                             [&](uint32_t a, uint32_t b) { return volume(a) < volume(b); });
    std::vector<Face> faces = buildSurfaceGraph(*unwrapped.mesh, metricOf(scene.instances[model]));
    cutOffHidden(faces, unwrapped, scene, rays, texelMetres);
    unwrapped.charts = std::make_unique<std::vector<Chart>>(growCharts(faces, texelMetres));
    parallelFor(unwrapped.charts->size(), 64, [&](size_t c) { fitToUnitSquare((*unwrapped.charts)[c]); });
    unwrapped.cut = std::make_shared<CutMesh>(cutAlongSeams(*unwrapped.mesh, *unwrapped.charts));
}

std::vector<Piece> piecesOf(const std::vector<Unwrapped>& meshes, const Scene& scene, const RayQuery& rays,
                            float texelMetres) {
    std::vector<Piece> pieces;
    for (const Unwrapped& mesh : meshes) {
        for (const uint32_t instance : mesh.instances) {
            for (const Chart& chart : *mesh.charts) pieces.push_back({instance, &chart});
        }
    }
    parallelFor(pieces.size(), 4, [&](size_t p) {
        Piece& piece = pieces[p];
        const Instance& instance = scene.instances[piece.instance];
        piece.sizeMetres = chartSizeMetres(*piece.chart, *instance.mesh, Placement(dmat4(metricOf(instance))));
        // A chart of one texel has none to give up, so it need only be asked which side shows.
        const bool tiny = std::max(piece.sizeMetres.x, piece.sizeMetres.y) < texelMetres;
        if (!tiny || (instance.material && instance.material->doubleSided)) {
            piece.side = piece.chart->hidden ? VisibleSide::None
                                             : findVisibleSide(rays, instance, piece.chart->triangles,
                                                               texelMetres / instance.densityScale);
        }
    });
    return pieces;
}

void warnOfFlippedCharts(const Scene& scene, std::span<const Piece> pieces, Progress& progress) {
    constexpr float kNoticeableShare = 0.1f;
    std::map<std::string, vec2> flippedAndAll;
    for (const Piece& piece : pieces) {
        const float area = piece.side == VisibleSide::None ? 0 : piece.sizeMetres.x * piece.sizeMetres.y;
        flippedAndAll[scene.instances[piece.instance].mesh->name] +=
            vec2(piece.side == VisibleSide::Back ? area : 0, area);
    }
    for (const auto& [name, areas] : flippedAndAll) {
        if (areas.x <= kNoticeableShare * areas.y) continue;
        progress.warn(
            fmt::format("mesh '{}' has flipped faces: {:.0f}% of it shows only its back, which is lit instead", name,
                        100 * areas.x / areas.y));
    }
}

void warnOfShrunkenCharts(const Scene& scene, std::span<const Piece> pieces, const Arrangement& arrangement,
                          Progress& progress) {
    uint32_t warned = kNone;
    for (const Piece& piece : pieces) {
        const float texels = std::max(piece.sizeMetres.x, piece.sizeMetres.y) * arrangement.texelsPerMetre;
        if (texels <= 1.1f * float(arrangement.pageSize) || piece.side == VisibleSide::None || piece.instance == warned)
            continue;
        warned = piece.instance;
        progress.warn(fmt::format("'{}' has a surface {:.0f} texels long, which is shrunk to fit a page of {}",
                                  scene.instances[warned].name, texels, arrangement.pageSize));
    }
}

PlacedChart placedChart(const Piece& piece, const Spot& spot, uint32_t number) {
    constexpr float kCollapsedWidth = 0.5f;
    const glm::bvec2 collapsed = glm::equal(spot.cells, ivec2(0));
    const QuarterTurns turn(spot.turns, spot.cells + 1);
    return {.instance = piece.instance,
            .number = number,
            .chart = piece.chart,
            .scale = glm::mix(vec2(spot.cells), vec2(kCollapsedWidth), collapsed),
            .offset = glm::mix(vec2(0), vec2(-kCollapsedWidth / 2), collapsed),
            .gridSize = spot.cells + 1,
            .page = spot.page,
            .pageOrigin = spot.corner + turn.origin,
            .stepX = turn.stepX,
            .stepY = turn.stepY,
            .side = piece.side};
}

void writeUvs(const PlacedChart& placed, int pageSize, ReceiverLayout& receiver) {
    for (size_t slot = 0; slot < placed.chart->triangles.size(); ++slot) {
        const size_t triangle = placed.chart->triangles[slot];
        receiver.pages[triangle] = uint16_t(placed.page);
        for (size_t k = 0; k < 3; ++k) {
            receiver.uvs[receiver.cut->indices[3 * triangle + k]] = placed.cornerOnPage(slot, k) / float(pageSize);
        }
    }
}

Atlas assemble(std::vector<Unwrapped> meshes, std::span<const Piece> pieces, const Arrangement& arrangement) {
    Atlas atlas{{arrangement.pageSize, arrangement.pageCount, arrangement.texelsPerMetre}};
    for (Unwrapped& mesh : meshes) {
        for (const uint32_t instance : mesh.instances) {
            ReceiverLayout receiver{instance, mesh.cut, std::vector<vec2>(mesh.cut->sourceVertices.size()),
                                    std::vector<uint16_t>(mesh.mesh->triangleCount())};
            for (uint32_t number = 0; number < mesh.charts->size(); ++number) {
                const size_t p = atlas.charts.size();
                atlas.charts.push_back(placedChart(pieces[p], arrangement.spots[p], number));
                writeUvs(atlas.charts.back(), arrangement.pageSize, receiver);
            }
            atlas.layout.receivers.push_back(std::move(receiver));
        }
        atlas.meshCharts.push_back(std::move(mesh.charts));
    }
    return atlas;
}

}  // namespace

Result<Atlas> buildAtlas(const Scene& scene, const BakeSettings& settings, const RayQuery& rays, Progress& progress) {
    return attempt([&] {
        if (settings.atlas.keepUvs) return atlasFromOwnUvs(scene, settings);

        const std::optional<int> pageSize = settings.atlas.pageSize;
        const double area = std::max(receivingArea(scene), 1e-12);
        constexpr double kUsualCoverage = 0.6;
        const float density = pageSize
                                  ? float(*pageSize * std::sqrt(kUsualCoverage / area))
                                  : settings.atlas.texelsPerMetre.value_or(automaticDensity(area, settings.quality));

        std::vector<Unwrapped> meshes = groupByMesh(scene);
        parallelFor(meshes.size(), 1, [&](size_t m) { unwrap(meshes[m], scene, rays, 1 / density); });
        const std::vector<Piece> pieces = piecesOf(meshes, scene, rays, 1 / density);
        warnOfFlippedCharts(scene, pieces, progress);
        if (settings.atlas.shareMeshes) {
            const SharedArrangement shared = arrangeInRectangles(scene, pieces, settings.atlas, density);
            Atlas atlas = assemble(std::move(meshes), pieces, shared.arrangement);
            for (ReceiverLayout& receiver : atlas.layout.receivers) {
                receiver.rectangle = shared.rectangles.at(scene.instances[receiver.instance].id.object);
            }
            return atlas;
        }
        const Arrangement arrangement = pageSize ? arrangeOnOnePage(pieces, *pageSize)
                                                 : arrangeAtDensity(pieces, density, settings.atlas.maxPageSize);
        if (!pageSize) warnOfShrunkenCharts(scene, pieces, arrangement, progress);
        return assemble(std::move(meshes), pieces, arrangement);
    });
}

}  // namespace kiln
