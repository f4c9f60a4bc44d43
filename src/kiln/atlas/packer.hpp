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
        int choice;  ///< Which of the footprints offered.
    };

    explicit Packer(ivec2 size);

    /// For a page of which the texels that are not 0 are taken.
    static Packer around(const Image<uint8_t>& taken);

    /// Takes room for one of `choices`, which are the turns of one shape.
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
    void take(const Footprint& footprint, ivec2 corner);

    ivec2 size_;
    int usedHeight_ = 0;
    std::vector<Row> rows_;
    std::map<std::pair<int, int>, int>
        resumeRow_;  // For each class of size, the row above which the last found no room.
};

}  // namespace kiln
