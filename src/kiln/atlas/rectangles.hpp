// Copies of a mesh that share their lightmap UVs. Each has a rectangle of a page, with the same layout inside.
#pragma once

#include "kiln/atlas/atlas.hpp"
#include "kiln/atlas/chart_set.hpp"

namespace kiln {

/// Stands between a chart set and the page packer, which sees each rectangle as one solid piece.
class Rectangles {
public:
    /// Groups the copies into families. `charts` and `scene` must outlive this.
    Rectangles(const ChartSet& charts, const Scene& scene, const AtlasSettings& settings);

    bool empty() const { return families_.empty(); }

    /// Lays out each family's rectangle, and returns what is left to pack: the pieces that share nothing, and then the
    /// rectangles.
    std::vector<ChartInstance> layOut(float texelsPerMetre);

    /// For each of the chart set's pieces, its place within its rectangle, if it has one.
    std::vector<std::optional<PackedRect>> placesWithin() const;

    /// Turns places of the chart set's pieces into places of those that layOut returned. A rectangle has one only if
    /// all its pieces agree on it. Where they do not, theirs are reset.
    std::vector<std::optional<PackedRect>> gather(std::span<std::optional<PackedRect>> places) const;

    /// The atlas for a packing of what layOut last returned. `charts` are those that this was made from.
    Atlas assemble(ChartSet charts, Packing packing) const;

private:
    struct Family {
        std::vector<ChartInstance> pieces;  // Each as large as the largest of its copies.
        std::vector<PackedRect> places;
        ivec2 size = ivec2(0);
    };
    struct Member {
        std::vector<uint32_t> pieces;  // In the chart set.
        uint32_t family = 0;
    };

    void addFamily(std::span<Member* const> members);
    void addFamiliesBySize(std::span<Member* const> members);

    const ChartSet& charts_;
    const Scene& scene_;
    int maxSide_, blockSide_;
    bool adaptive_;
    std::vector<uint32_t> unshared_;
    std::vector<Member> members_;
    std::vector<Family> families_;
};

/// Packs at the highest density that fits one page. If none does, throws a Failure that names the size needed.
Packing packOnOnePage(Rectangles& rectangles, int pageSize, float plannedTexelsPerMetre);

}  // namespace kiln
