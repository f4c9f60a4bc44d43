#pragma once

#include "kiln/bake/texels.hpp"

namespace kiln {

/// Points in groups of a few hundred that lie near each other and have no wall between them, on whatever charts.
struct Neighbourhoods {
    BulkVector<uint32_t> points;   ///< One group after another.
    std::vector<uint32_t> starts;  ///< Of each group, and then the end.

    size_t size() const { return starts.size() - 1; }
    std::span<const uint32_t> operator[](size_t group) const {
        return std::span(points).subspan(starts[group], starts[group + 1] - starts[group]);
    }
};

Neighbourhoods findNeighbourhoods(const Texels& texels, float texelMetres, const RayQuery& rays);

}  // namespace kiln
