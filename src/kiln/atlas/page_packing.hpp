// Chart packing: searches for the density, page size and page count at which all charts fit.
#pragma once

#include <map>
#include <span>

#include "kiln/atlas/chart.hpp"
#include "kiln/atlas/visibility.hpp"
#include "kiln/baked/layout.hpp"
#include "kiln/baked/settings.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// One instance's copy of a chart. The packing code calls it a piece.
struct ChartInstance {
    uint32_t instance = 0;
    const Chart* chart = nullptr;  ///< Fitted to the unit square. Null for a solid box, which is never turned.
    vec2 sizeMetres = vec2(0);     ///< Times the instance's density scale.
    VisibleSide side = VisibleSide::Front;
    float detail = 1;                             ///< Multiplies its density, by how much detail its light has.
    float finestNeighbour = 1, minRayOffset = 0;  ///< See PlacedChart.
    bool isSheet = false;
    std::optional<ivec2> fixedCells;  ///< Its size at any density: see PackedRect.
    int blockSide = 1;  ///< It takes whole blocks of this many texels a side, as must all that are packed with it.

    float longestSide() const { return detail * std::max(sizeMetres.x, sizeMetres.y); }
};

/// Where a piece went. Its corners lie on texel centres.
struct PackedRect {
    uint32_t page = 0;
    ivec2 corner = ivec2(0);
    int turns = 0;
    ivec2 cells = ivec2(0);  ///< Steps between centres that it spans, before turning. 0 where it has collapsed.

    ivec2 end() const { return corner + 1 + (turns % 2 ? ivec2(cells.y, cells.x) : cells); }
    bool operator==(const PackedRect&) const = default;
};

struct Packing {
    int pageSize = 0;
    uint32_t pageCount = 0;
    float texelsPerMetre = 0;
    std::vector<PackedRect> rects;  ///< For each piece.
};

inline constexpr uint32_t kMaxPages = 1u << 16;

/// The steps between texel centres that a piece spans.
ivec2 cellsOf(const ChartInstance& piece, float texelsPerMetre, int pageSize);

/// Throws a Failure if there are too many texels to number in 32 bits.
void checkTexelLimit(double texels, float texelsPerMetre);

/// Packs at the highest density that fits one page. If none does, throws a Failure that names the size needed.
Packing packOnOnePage(std::span<const ChartInstance> pieces, int pageSize);

/// Packs on one page that is just large enough or, failing that, on several of up to `maxPageSize`. An instance stays
/// on one page where it can. A piece that is longer than a page gets a lower density.
Packing packAtDensity(std::span<const ChartInstance> pieces, float texelsPerMetre, int maxPageSize);

/// Packs into the texels that are 0 in `taken`, and then on new pages. Returns nothing if `maxPages` are too few.
std::optional<Packing> packInGaps(std::span<const ChartInstance> pieces, float texelsPerMetre,
                                  std::span<const Image<uint8_t>> taken, uint32_t maxPages);

}  // namespace kiln
