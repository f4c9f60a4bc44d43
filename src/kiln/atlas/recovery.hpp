// Finds charts again in an earlier bake's layout, and packs them back on the texels that they had.
#pragma once

#include <map>

#include "kiln/atlas/assembly.hpp"

namespace kiln {

/// Where one triangle lay in the earlier atlas.
struct OldPlace {
    Triangle2 uvs{};
    uint32_t page = kNone;  ///< kNone if it was not there.
};

/// Looks up triangles by their positions in their mesh, since a file holds them in another order, and compression
/// turns their corners and rounds those that a bake added.
class OldLayout {
public:
    /// `predecessors` leads from an object's id to the one that it had in `oldScene`, which `layout` is of.
    OldLayout(const Scene& oldScene, const LightmapLayout& layout, const std::map<uint32_t, uint32_t>& predecessors);

    /// For each of `meshes`, which are all of one copy, the place of each triangle. No old one is given twice.
    std::vector<std::vector<OldPlace>> placesOf(CopyId copy, std::span<const Mesh* const> meshes) const;

    /// For each piece, its old rectangle, if it has the same triangles and about as many texels as it now needs. A
    /// piece that has a place `within` a shared rectangle must have had just that size and turn.
    std::vector<std::optional<PackedRect>> find(const ChartSet& charts, const Scene& scene,
                                                std::span<const std::optional<PackedRect>> within) const;

    /// For each chart, whether it lies just where it did.
    std::vector<bool> findUnmoved(const Atlas& atlas, const Scene& scene) const;

    const LightmapLayout& layout;

private:
    const Scene& oldScene_;
    std::map<CopyId, std::vector<const ReceiverLayout*>> receivers_;  // By the id that their object has now.
};

/// Keeps the pieces that have an old rectangle on it, and puts the rest in the gaps, and then on new pages. Nothing if
/// that needs more than `maxPages`, or if a piece is longer than a page that could have been larger.
std::optional<Packing> packAroundOld(std::span<const ChartInstance> pieces,
                                     std::span<const std::optional<PackedRect>> old, const LightmapLayout& oldLayout,
                                     const AtlasSettings& settings, uint32_t maxPages);

/// Packs afresh, but keeps the size of each piece that has an old rectangle, so that its light can be copied. Nothing
/// if the rest would have to shrink noticeably to fit a page of a given size.
std::optional<Packing> repackWithOldSizes(std::vector<ChartInstance> pieces,
                                          std::span<const std::optional<PackedRect>> old,
                                          const LightmapLayout& oldLayout, const AtlasSettings& settings);

}  // namespace kiln
