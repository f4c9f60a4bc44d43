// First-fit packing of rasterised charts, with each row's free space kept as a list of gaps.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "kiln/atlas/footprint.hpp"
#include "kiln/core/image.hpp"

namespace kiln {

/// Fills one page with footprints by their real outlines, each as near to the top as it fits. Give it large ones first.
class Packer {
public:
    struct Fit {
        ivec2 corner;
        int choice;  ///< An index into the footprints offered.
    };

    explicit Packer(ivec2 size);

    /// A packer for a page whose non-zero texels are already taken.
    static Packer around(const Image<uint8_t>& taken);

    /// Places one of `choices`, which are the rotations of one shape.
    std::optional<Fit> place(std::span<const Footprint> choices);

    /// The rows down to the last that holds anything.
    int usedHeight() const { return usedHeight_; }

private:
    struct Gap {
        int begin, end;
    };
    struct Row {
        std::vector<Gap> gaps;  // Left to right.
        int longest;
    };

    std::optional<int> leftmostFit(const Footprint& footprint, int y) const;
    std::optional<Fit> fitAbove(std::span<const Footprint> choices, int bottom) const;
    void take(const Footprint& footprint, ivec2 corner);

    ivec2 size_;
    int usedHeight_ = 0;
    std::vector<Row> rows_;
    std::map<std::pair<int, int>, int> resumeRow_;  // For each size class, the row at which to resume searching.
};

}  // namespace kiln
