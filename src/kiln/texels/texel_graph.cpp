#include "kiln/texels/texel_graph.hpp"

#include "kiln/core/parallel.hpp"
#include "kiln/texels/box_tree.hpp"

namespace kiln {
namespace {

constexpr float kCosAlike = 0.75f;

vec3 directionOf(const GatherPoint& point, uint32_t direction) {
    return unitOr(direction < 2 ? point.halfU : point.halfV, vec3(0)) * (direction % 2 ? -1.0f : 1.0f);
}

// The neighbouring point on the same chart. kNone at the chart's border, or where the neighbour borrows its point.
uint32_t texelBeside(const Texels& texels, const Atlas& atlas, size_t point, size_t direction) {
    const uint32_t from = texels.info[point].index, chart = texels.chartAt[from];
    const ivec2 step =
        atlas.charts[chart].stepX * kGridSteps[direction].x + atlas.charts[chart].stepY * kGridSteps[direction].y;
    const uint32_t to = stepFrom(from, step, atlas.layout.pageSize);
    const uint32_t beside = to != kNone && texels.chartAt[to] == chart ? texels.pointAt[to] : kNone;
    return beside != kNone && texels.info[beside].index == to ? beside : kNone;
}

class BorderLinker {
public:
    BorderLinker(const Texels& texels, std::span<const uint32_t> border)
        : texels_(texels),
          border_(tabulate(border.size(), [&](size_t slot) { return describe(border[slot]); })),
          tree_(border.size(),
                [&](size_t slot) { return boxAround(border_[slot].position, kReachTexels * border_[slot].metres); }) {}

    // In each of the `open` directions, links a point to the border point of another chart that best carries on from
    // it.
    void link(size_t slot, uint32_t open, const GeometryIndex& geometry, TexelLinks& links) const {
        const BorderPoint& own = border_[slot];
        const GatherPoint& point = texels_.points[own.point];
        std::array<vec3, 4> ahead{};
        for (uint32_t d = 0; d < 4; ++d) ahead[d] = open >> d & 1 ? directionOf(point, d) : vec3(0);
        std::array<std::pair<float, uint32_t>, 4> best;
        best.fill({kReachTexels, kNone});
        tree_.forEachAt(own.position, [&](uint32_t candidate) {
            const BorderPoint& other = border_[candidate];
            const float alike = glm::dot(own.normal, other.normal);
            if (other.chart == own.chart || alike < kCosAlike || other.twoSided != own.twoSided) return;
            for (uint32_t d = 0; d < 4; ++d) {
                if (!(open >> d & 1)) continue;
                const vec3 gap = (other.position - own.position) / other.metres - 0.25f * ahead[d];
                const float cost = glm::length(gap) + std::abs(glm::dot(gap, point.faceNormal)) + 2 * (1 - alike);
                best[d] = std::min(best[d], {cost, other.point});
            }
        });
        for (uint32_t d = 0; d < 4; ++d) {
            const uint32_t to = best[d].second;
            if (to == kNone || !isUnobstructed(geometry, point, texels_.points[to])) continue;
            std::array<float, 4> alongs{};
            for (uint32_t k = 0; k < 4; k += 2)
                alongs[k + 1] = -(alongs[k] = glm::dot(directionOf(texels_.points[to], k), ahead[d]));
            links[d] = 4 * to + uint32_t(std::ranges::max_element(alongs) - alongs.begin());
        }
    }

private:
    static constexpr float kReachTexels = 1.5f;

    struct BorderPoint {
        vec3 position, normal;
        float metres;
        uint32_t point, chart;
        bool twoSided;
    };

    BorderPoint describe(uint32_t i) const {
        const GatherPoint& point = texels_.points[i];
        const TexelInfo& info = texels_.info[i];
        return {point.position, point.normal, info.metres, i, texels_.chartAt[info.index], isTwoSided(point)};
    }

    const Texels& texels_;
    BulkVector<BorderPoint> border_;
    BoxTree tree_;
};

}  // namespace

TexelGraph linkTexels(const Texels& texels, const Atlas& atlas, const GeometryIndex& geometry) {
    if (texels.points.size() >= kNone / 4) refuse("{} texels are too many to filter", texels.points.size());
    TexelGraph graph = tabulate(texels.points.size(), [](size_t /*i*/) {
        return std::array{kNone, kNone, kNone, kNone};
    });
    BulkVector<uint8_t> openSides(graph.size());
    // Each point decides its two forward links, and writes both ends of them.
    parallelFor(graph.size(), 1024, [&](size_t from) {
        for (uint32_t direction = 0; direction < 4; ++direction) {
            const uint32_t to = texelBeside(texels, atlas, from, direction);
            if (to == kNone) openSides[from] |= 1 << direction;
            if (to == kNone || direction % 2) continue;
            const bool doubtful = texels.info[from].nearWall || texels.info[to].nearWall;
            if (doubtful && !isUnobstructed(geometry, texels.points[from], texels.points[to])) continue;
            graph[from][direction] = 4 * to + direction;
            graph[to][direction + 1] = 4 * uint32_t(from) + direction + 1;
        }
    });

    const BulkVector<uint32_t> border = indicesWhere(
        graph.size(), [&](size_t point) { return openSides[point] && texels.points[point].halfU != vec3(0); });
    const BorderLinker linker(texels, border);
    parallelFor(border.size(), 256,
                [&](size_t slot) { linker.link(slot, openSides[border[slot]], geometry, graph[border[slot]]); });
    return graph;
}

}  // namespace kiln
