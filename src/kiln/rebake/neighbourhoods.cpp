#include "kiln/rebake/neighbourhoods.hpp"

#include <numeric>
#include <unordered_map>

#include "kiln/core/hash.hpp"

namespace kiln {
namespace {

constexpr float kCellTexels = 24;

// Sorts the points by `groupOf`, which gives a number below `count`, and keeps their order otherwise.
Neighbourhoods groupBy(std::span<const uint32_t> groupOf, size_t count) {
    Neighbourhoods groups{BulkVector<uint32_t>(groupOf.size()), std::vector<uint32_t>(count + 2)};
    for (const uint32_t group : groupOf) ++groups.starts[group + 2];
    std::partial_sum(groups.starts.begin(), groups.starts.end(), groups.starts.begin());
    for (uint32_t i = 0; i < groupOf.size(); ++i) groups.points[groups.starts[groupOf[i] + 1]++] = i;
    groups.starts.pop_back();
    return groups;
}

Neighbourhoods findCells(const Texels& texels, float cellMetres) {
    const BulkVector<uint64_t> keys = tabulate(texels.points.size(), [&](size_t i) {
        return hashValues(0, glm::floor(texels.points[i].position / cellMetres));
    });
    std::unordered_map<uint64_t, uint32_t> numbers;
    BulkVector<uint32_t> cellOf(keys.size());
    for (size_t i = 0; i < keys.size(); ++i)
        cellOf[i] = i > 0 && keys[i] == keys[i - 1] ? cellOf[i - 1]
                                                    : numbers.try_emplace(keys[i], numbers.size()).first->second;
    return groupBy(cellOf, numbers.size());
}

// Each point joins the first group of its cell of which it can see the latest member or the first. Returns their count.
uint32_t splitByWalls(std::span<const uint32_t> cell, const Texels& texels, const RayQuery& rays,
                      std::span<uint32_t> groupOf) {
    constexpr size_t kMostTried = 6;
    struct Group {
        uint32_t number, first, latest;
    };
    std::vector<Group> recent;
    uint32_t count = 0;
    for (const uint32_t i : cell) {
        const GatherPoint& point = texels.points[i];
        const auto sees = [&](uint32_t j) {
            const GatherPoint& other = texels.points[j];
            return isJoined(rays, point.position, point.faceNormal, other.position, other.faceNormal,
                            std::max(point.lift, other.lift));
        };
        auto found =
            std::ranges::find_if(recent, [&](const Group& group) { return sees(group.latest) || sees(group.first); });
        if (found == recent.end()) found = recent.insert(recent.end(), {count++, i, i});
        groupOf[found->latest = i] = found->number;
        std::rotate(recent.begin(), found, found + 1);
        if (recent.size() > kMostTried) recent.pop_back();
    }
    return count;
}

}  // namespace

Neighbourhoods findNeighbourhoods(const Texels& texels, float texelMetres, const RayQuery& rays) {
    const Neighbourhoods cells = findCells(texels, kCellTexels * texelMetres);
    BulkVector<uint32_t> groupOf(texels.points.size());
    std::vector<uint32_t> firsts(cells.size() + 1);
    parallelFor(cells.size(), 4, [&](size_t c) { firsts[c + 1] = splitByWalls(cells[c], texels, rays, groupOf); });
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
    parallelFor(cells.size(), 64, [&](size_t c) {
        for (const uint32_t i : cells[c]) groupOf[i] += firsts[c];
    });
    return groupBy(groupOf, firsts.back());
}

}  // namespace kiln
