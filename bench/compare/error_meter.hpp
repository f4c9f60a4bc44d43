#pragma once

#include "page_layout.hpp"

namespace kiln::bench {

/// Mean squared errors.
struct PageError {
    double relative = 0;  ///< Each texel against its own light, which is how the eye judges.
    double absolute = 0;  ///< Against the mean light, so that bright texels decide.
    double offSeams = 0;  ///< The same, without the texels that Kiln changes on purpose to close seams.
};

/// Mean brightness, in lux.
struct PageMean {
    double seen = 0;
    double inner = 0;  ///< Without the texels beside an edge or other geometry, which bakers sample differently.
};

/// Judges pages over the texels that can be seen: those whose front a ray from some probe hits.
class ErrorMeter {
public:
    /// The layout's light is the scale of relative errors. It must be independent of all that
    /// is judged. Only texels that are 1 in `covered` count, unless that is empty.
    ErrorMeter(const PageLayout& layout, const Image<uint8_t>& covered);

    size_t texels() const { return seen_.size(); }
    PageMean meanOf(const Image<vec3>& page) const;

    /// The mean of (page - a)(page - b), which is the squared error if `a` and `b` are independent unbiased bakes.
    PageError errorOf(const Image<vec3>& page, const Image<vec3>& a, const Image<vec3>& b) const;

private:
    std::vector<uint32_t> seen_, inner_;
    std::vector<bool> onSeam_;  // For each texel of the page.
    Image<vec3> scale_;
};

}  // namespace kiln::bench
