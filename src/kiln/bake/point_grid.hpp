#pragma once

#include <numeric>
#include <span>
#include "kiln/core/bulk.hpp"
#include "kiln/core/math.hpp"
#include "kiln/kernel/random.h"

namespace kiln {

/// Finds the points near a place, through a hashed grid.
class PointGrid {
public:
    PointGrid(std::span<const vec3> points, float reach)
        : cellsPerMetre_(0.5f / reach), starts_(2 * points.size() + 3), items_(points.size()) {
        for (const vec3 point : points) ++starts_[bucketOf(cellOf(point * cellsPerMetre_)) + 2];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (uint32_t i = 0; i < points.size(); ++i)
            items_[starts_[bucketOf(cellOf(points[i] * cellsPerMetre_)) + 1]++] = i;
    }

    /// Visits every point within the reach, in a fixed order, and some that are not.
    template <class Visit>
    void forEachNear(vec3 place, Visit visit) const {
        const ivec3 first = cellOf(place * cellsPerMetre_ - 0.5f);
        for (int corner = 0; corner < 8; ++corner) {
            const size_t bucket = bucketOf(first + ivec3(corner & 1, corner >> 1 & 1, corner >> 2));
            for (uint32_t i = starts_[bucket]; i < starts_[bucket + 1]; ++i) visit(items_[i]);
        }
    }

private:
    static ivec3 cellOf(vec3 scaled) { return glm::floor(glm::clamp(scaled, -1e9f, 1e9f)); }

    size_t bucketOf(ivec3 cell) const {
        const glm::uvec3 bits(cell);
        return kernel::combineKeys(kernel::combineKeys(kernel::mixBits(bits.x), bits.y), bits.z) %
               uint32_t(starts_.size() - 2);
    }

    float cellsPerMetre_;
    BulkVector<uint32_t> starts_;
    BulkVector<uint32_t> items_;
};

}  // namespace kiln
