#include "kiln/filter/seams.hpp"

#include <numeric>
#include <unordered_map>

#include "kiln/atlas/facet.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/texels/box_tree.hpp"

namespace kiln {
namespace {

constexpr float kSpacingTexels = 0.5f;
constexpr float kMaxGapTexels = 0.1f;
constexpr float kCosSmooth = 0.97f;

// An edge of a chart that only one of its triangles has.
struct BorderEdge {
    std::array<vec3, 2> ends, normals;
    std::array<vec2, 2> texels;
    vec3 faceNormal, inward;
    float rayOffset, texelMetres;
    uint32_t page;

    vec3 at(float along) const { return glm::mix(ends[0], ends[1], along); }
    vec3 normalAt(float along) const { return unitOr(glm::mix(normals[0], normals[1], along), faceNormal); }
};

// The chart's border edges, each as 3 × slot + edge. Edges are matched by their positions in the chart.
std::vector<uint32_t> borderOf(const Chart& chart) {
    using Key = std::array<float, 4>;
    std::vector<std::pair<Key, uint32_t>> edges;
    for (uint32_t corner = 0; corner < 3 * chart.corners.size(); ++corner) {
        const vec2 a = chart.corners[corner / 3][corner % 3], b = chart.corners[corner / 3][(corner + 1) % 3];
        if (a != b) edges.emplace_back(std::min(Key{a.x, a.y, b.x, b.y}, Key{b.x, b.y, a.x, a.y}), corner);
    }
    std::sort(edges.begin(), edges.end());
    std::vector<uint32_t> border;
    for (size_t i = 0; i < edges.size(); ++i) {
        const bool shared = (i > 0 && edges[i - 1].first == edges[i].first) ||
                            (i + 1 < edges.size() && edges[i + 1].first == edges[i].first);
        if (!shared) border.push_back(edges[i].second);
    }
    return border;
}

// A length of a border edge. Long edges are cut up, so that their boxes stay small.
struct Segment {
    std::array<vec3, 2> ends;
    uint32_t chart, corner;
};

// The borders of all charts that show.
class Borders {
public:
    Borders(const Scene& scene, const Atlas& atlas, dvec3 origin) : scene_(scene), atlas_(atlas), origin_(origin) {
        std::unordered_map<const Chart*, uint32_t> known;
        std::vector<const Chart*> shapes;
        for (const PlacedChart& placed : atlas.charts) {
            if (shapeOf_.emplace_back(known.try_emplace(placed.chart, shapes.size()).first->second) == shapes.size())
                shapes.push_back(placed.chart);
        }
        corners_.resize(shapes.size());
        parallelFor(shapes.size(), 16, [&](size_t s) { corners_[s] = borderOf(*shapes[s]); });
    }

    // Each as 3 × slot + edge.
    std::span<const uint32_t> cornersOf(size_t chart) const {
        return atlas_.charts[chart].side == VisibleSide::None ? std::span<const uint32_t>() : corners_[shapeOf_[chart]];
    }

    float texelMetresOf(size_t chart) const { return atlas_.texelMetresOf(atlas_.charts[chart], scene_); }

    Placement placementOf(size_t chart) const {
        return {scene_.instances[atlas_.charts[chart].instance].worldFromMesh, origin_};
    }

    std::array<vec3, 2> endsOf(size_t chart, uint32_t corner, const Placement& placement) const {
        const PlacedChart& placed = atlas_.charts[chart];
        const Triangle3 local = placed.mesh->triangle(placed.chart->triangles[corner / 3]);
        return {placement.position(local[corner % 3]), placement.position(local[(corner + 1) % 3])};
    }

    float lengthInTexels(size_t chart, uint32_t corner) const {
        const Triangle2 onGrid = atlas_.charts[chart].onGrid(corner / 3);
        return glm::distance(onGrid[corner % 3], onGrid[(corner + 1) % 3]);
    }

    BulkVector<Segment> segments() const {
        constexpr float kMaxTexels = 16;
        const auto partsOf = [&](size_t c, uint32_t corner) {
            return 1 + uint32_t(lengthInTexels(c, corner) / kMaxTexels);
        };
        std::vector<size_t> starts(atlas_.charts.size() + 1);
        parallelFor(atlas_.charts.size(), 64, [&](size_t c) {
            for (const uint32_t corner : cornersOf(c)) starts[c + 1] += partsOf(c, corner);
        });
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        BulkVector<Segment> all(starts.back());
        parallelFor(atlas_.charts.size(), 64, [&](size_t c) {
            const Placement placement = placementOf(c);
            size_t next = starts[c];
            for (const uint32_t corner : cornersOf(c)) {
                const std::array<vec3, 2> ends = endsOf(c, corner, placement);
                const uint32_t parts = partsOf(c, corner);
                const auto at = [&](uint32_t k) { return glm::mix(ends[0], ends[1], float(k) / float(parts)); };
                for (uint32_t k = 0; k < parts; ++k) all[next++] = {{at(k), at(k + 1)}, uint32_t(c), corner};
            }
        });
        return all;
    }

    // Its `inward` is zero if its triangle has no area.
    BorderEdge place(size_t chart, uint32_t corner) const {
        const PlacedChart& placed = atlas_.charts[chart];
        const uint32_t slot = corner / 3;
        const Facet facet(*placed.mesh, placed.chart->triangles[slot], placementOf(chart),
                          placed.side == VisibleSide::Back);
        const Triangle3& corners = facet.corners;
        BorderEdge edge{.rayOffset = std::max(rayOffsetOf(corners), placed.minRayOffset),
                        .texelMetres = texelMetresOf(chart),
                        .page = placed.page};
        for (uint32_t end = 0; end < 2; ++end) {
            const uint32_t k = (corner + end) % 3;
            const Normals normals = facet.normalsAt(mat3(1)[int(k)]);
            edge.ends[end] = corners[k];
            edge.normals[end] = normals.shading;
            edge.faceNormal = normals.face;
            edge.texels[end] = placed.cornerOnPage(slot, k);
        }
        edge.inward = unitOr(glm::cross(areaVector(corners), dvec3(edge.ends[1] - edge.ends[0])), vec3(0));
        return edge;
    }

private:
    const Scene& scene_;
    const Atlas& atlas_;
    dvec3 origin_;
    std::vector<uint32_t> shapeOf_;  // For each placed chart. Copies of one chart share their list of corners.
    std::vector<std::vector<uint32_t>> corners_;
};

// Returns nothing if the read touches a displaced texel, since stitching that would carry light under a wall.
std::optional<BilinearRead> readOf(const BorderEdge& edge, float along, const Texels& texels, int pageSize) {
    const vec2 at = glm::clamp(glm::mix(edge.texels[0], edge.texels[1], along) - 0.5f, 0.0f, float(pageSize - 1));
    const ivec2 low(at);
    BilinearRead read;
    for (int k = 0; k < 4; ++k) {
        const ivec2 texel = low + ivec2(k & 1, k >> 1);
        const vec2 weight = 1.0f - glm::abs(at - vec2(texel));
        if (weight.x * weight.y < 2e-3f) continue;
        read.points[k] = texels.pointAt[(size_t(edge.page) * pageSize + texel.y) * pageSize + texel.x];
        if (read.points[k] == kNone || texels.info[read.points[k]].displaced) return std::nullopt;
        read.weights[k] = weight.x * weight.y;
    }
    read.weights /= glm::dot(read.weights, vec4(1));
    return read;
}

// Where a segment comes nearest to a point, from 0 to 1.
// Finds the seams along one chart after another.
class SeamFinder {
public:
    SeamFinder(const Borders& borders, std::span<const Segment> segments, const BoxTree& tree, const Texels& texels,
               int pageSize, const GeometryIndex& geometry)
        : borders_(borders),
          segments_(segments),
          tree_(tree),
          texels_(texels),
          pageSize_(pageSize),
          geometry_(geometry) {}

    // Edges that are shorter than the spacing take turns to have a sample.
    void addSeamsOf(uint32_t chart, std::vector<SeamSample>& seams) {
        const Placement placement = borders_.placementOf(chart);
        const float texelMetres = borders_.texelMetresOf(chart);
        float owed = 0.5f;
        for (const uint32_t corner : borders_.cornersOf(chart)) {
            const std::array<vec3, 2> ends = borders_.endsOf(chart, corner, placement);
            const float inWorld = std::min(glm::distance(ends[0], ends[1]) / texelMetres, float(kMaxImageSide));
            owed += std::max(borders_.lengthInTexels(chart, corner), inWorld) / kSpacingTexels;
            const int count = int(owed);
            owed -= float(count);
            const BorderEdge edge = count > 0 ? borders_.place(chart, corner) : BorderEdge{};
            for (int i = 0; i < count && edge.inward != vec3(0); ++i) {
                if (const auto seam = seamAt({chart, corner}, edge, (float(i) + 0.5f) / float(count)))
                    seams.push_back(*seam);
            }
        }
    }

private:
    using EdgeId = std::pair<uint32_t, uint32_t>;  // A chart and a corner.

    // The samples of one edge meet the same few others.
    const BorderEdge& edgeOf(const Segment& segment) {
        auto& [id, edge] = recent_[kernel::combineKeys(segment.chart, segment.corner) % recent_.size()];
        if (id != EdgeId(segment.chart, segment.corner)) edge = borders_.place(segment.chart, segment.corner);
        id = {segment.chart, segment.corner};
        return edge;
    }

    // The nearest other border that coincides with `edge` here, and continues its surface smoothly.
    std::optional<BorderEdge> findPartner(EdgeId id, const BorderEdge& edge, vec3 position, vec3 normal) {
        float nearest = kMaxGapTexels * edge.texelMetres;
        std::optional<BorderEdge> partner;
        tree_.forEachAt(position, [&](uint32_t s) {
            const Segment& segment = segments_[s];
            const float gap = glm::distance(
                glm::mix(segment.ends[0], segment.ends[1], nearestAlong(segment.ends, position)), position);
            if (!(gap < nearest) || EdgeId(segment.chart, segment.corner) == id) return;
            const BorderEdge& other = edgeOf(segment);
            if (gap >= kMaxGapTexels * other.texelMetres || other.inward == vec3(0) ||
                glm::dot(other.inward, edge.inward) > 0 ||
                glm::dot(other.normalAt(nearestAlong(other.ends, position)), normal) < kCosSmooth)
                return;
            nearest = gap;
            partner = other;
        });
        return partner;
    }

    std::optional<SeamSample> seamAt(EdgeId id, const BorderEdge& mine, float along) {
        const auto first = readOf(mine, along, texels_, pageSize_);
        const vec3 position = mine.at(along);
        const std::optional<BorderEdge> theirs =
            first ? findPartner(id, mine, position, mine.normalAt(along)) : std::nullopt;
        if (!first || !theirs) return std::nullopt;
        const auto second = readOf(*theirs, nearestAlong(theirs->ends, position), texels_, pageSize_);
        const float inset = 0.25f * std::min(mine.texelMetres, theirs->texelMetres);
        if (!second || !isUnobstructed(geometry_, position + inset * mine.inward, mine.faceNormal,
                                       position + inset * theirs->inward, theirs->faceNormal, mine.rayOffset))
            return std::nullopt;
        return SeamSample{*first, *second};
    }

    const Borders& borders_;
    std::span<const Segment> segments_;
    const BoxTree& tree_;
    const Texels& texels_;
    int pageSize_;
    const GeometryIndex& geometry_;
    std::vector<std::pair<EdgeId, BorderEdge>> recent_{16, {{kNone, kNone}, {}}};
};

}  // namespace

BulkVector<SeamSample> findSeams(const Scene& scene, const Atlas& atlas, const Texels& texels,
                                 const GeometryIndex& geometry) {
    constexpr size_t kChartsPerTask = 8;
    const Borders borders(scene, atlas, geometry.origin());
    const BulkVector<Segment> segments = borders.segments();
    const BulkVector<float> gaps =
        tabulate(atlas.charts.size(), [&](size_t c) { return kMaxGapTexels * borders.texelMetresOf(c); });
    const BoxTree tree(segments.size(), [&](size_t s) {
        const auto& [ends, chart, corner] = segments[s];
        return Bounds<vec3>{glm::min(ends[0], ends[1]) - gaps[chart], glm::max(ends[0], ends[1]) + gaps[chart]};
    });

    std::vector<std::vector<SeamSample>> found((atlas.charts.size() + kChartsPerTask - 1) / kChartsPerTask);
    std::vector<size_t> starts(found.size() + 1);
    parallelFor(found.size(), 1, [&](size_t task) {
        SeamFinder finder(borders, segments, tree, texels, atlas.layout.pageSize, geometry);
        for (size_t c = task * kChartsPerTask; c < std::min((task + 1) * kChartsPerTask, atlas.charts.size()); ++c)
            finder.addSeamsOf(uint32_t(c), found[task]);
        found[task].shrink_to_fit();
        starts[task + 1] = found[task].size();
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    BulkVector<SeamSample> seams(starts.back());
    parallelFor(found.size(), 64, [&](size_t task) {
        std::ranges::copy(found[task], seams.data() + starts[task]);
        found[task] = std::vector<SeamSample>();
    });
    return seams;
}

}  // namespace kiln
