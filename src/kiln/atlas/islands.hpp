// Charts out of the UVs of an earlier bake, for a mesh that would not be unwrapped that way again.
#pragma once

#include "kiln/atlas/atlas.hpp"

namespace kiln {

/// Where one triangle was.
struct OldPlace {
    Triangle2 uvs;
    uint16_t page;
};

struct Islands {
    std::unique_ptr<std::vector<Chart>> charts;
    std::shared_ptr<const CutMesh> cut;
    std::vector<PlacedChart> placed;
};

Islands islandsOf(const Mesh& mesh, uint32_t instance, std::span<const OldPlace> places, int pageSize);

}  // namespace kiln
