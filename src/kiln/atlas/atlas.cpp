#include "kiln/atlas/atlas.hpp"

#include <map>

#include "kiln/atlas/assembly.hpp"
#include "kiln/atlas/density.hpp"
#include "kiln/atlas/kept_uvs.hpp"
#include "kiln/atlas/shared_arrangement.hpp"

namespace kiln {
namespace {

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

Atlas assemble(std::vector<Unwrapped> meshes, std::span<const Piece> pieces, const Arrangement& arrangement) {
    Atlas atlas{{arrangement.pageSize, arrangement.pageCount, arrangement.texelsPerMetre}};
    addInstances(atlas, std::move(meshes), pieces, arrangement.spots);
    return atlas;
}

}  // namespace

Result<Atlas> buildAtlas(const Scene& scene, const BakeSettings& settings, const RayQuery& rays, Progress& progress) {
    return attempt([&] {
        if (settings.atlas.keepUvs) return atlasFromOwnUvs(scene, settings);

        const std::optional<int> pageSize = settings.atlas.pageSize;
        const float density = plannedDensity(scene, settings);
        std::vector<Unwrapped> meshes = unwrapMeshes(scene, rays, 1 / density);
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
