// Rays skim the surface in rows and columns, and find where walls stand on it. Their middle planes are then the
// splitting planes of an auto-partitioning BSP.
#include "kiln/atlas/thin_walls.hpp"

#include <map>

#include "kiln/atlas/open_space.hpp"
#include "kiln/core/disjoint_sets.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

using Region = ChartSplitter::Region;

// In texels. A texel inside a thicker wall is moved out of it, and is read from one side alone.
constexpr float kThickWall = 3.2f, kSkimHeight = 0.1f, kOnThePlane = 0.02f;

// A wall that is low or short, both in texels and in metres, divides no two spaces.
constexpr float kLowWallTexels = 2, kLowWallMetres = 0.5f, kShortWallTexels = 6, kShortWallMetres = 1;

constexpr float kCosSteep = 0.7f, kCosHeadOn = 0.6f;
constexpr uint32_t kHitsPerVerdict = 8, kMaxHitsOnARow = 4096;

struct Wall {
    vec3 normal;  // Of its middle plane.
    float offset;
    float halfThickness;

    float distanceTo(vec3 point) const { return glm::dot(normal, point) - offset; }
};

struct Crossing {
    Wall wall;
    vec3 middle;
    vec2 flat;  // In the chart, in metres.
};

class WallFinder {
public:
    WallFinder(const GeometryIndex& geometry, const ChartSide& side, float texelMetres, bool onlyRooms)
        : geometry_(geometry),
          side_(side),
          texel_(texelMetres),
          onlyRooms_(onlyRooms),
          lowWall_(std::min(onlyRooms ? kInfinity : kLowWallTexels * texel_, kLowWallMetres * geometry.scene().metre)),
          spacing_(std::clamp(lowWall_, texel_ / 8, texel_)) {}

    // Wide ground has enough rows to share between threads.
    std::vector<Crossing> find(const ChartSplitter& splitter, const Region& region) {
        constexpr float kRowsPerShare = 256, kMaxShares = 64;
        Bounds<vec2> box;
        for (const ChartSplitter::Polygon& polygon : region) {
            for (const uint32_t vertex : polygon.vertices)
                box.add(interpolate(side_.chart.corners[polygon.slot], vec3(splitter.weights[vertex])) *
                        side_.sizeMetres);
        }
        const float rows = std::max(box.size().x, box.size().y) / spacing_;
        std::vector<WallFinder> shares(size_t(rows > kRowsPerShare ? std::min(rows / kRowsPerShare, kMaxShares) : 1),
                                       *this);
        parallelFor(shares.size(), 1, [&](size_t s) {
            for (const ChartSplitter::Polygon& polygon : region) {
                for (int axis = 0; axis < 2; ++axis) shares[s].scan(splitter, polygon, axis, s, shares.size());
            }
        });
        for (const WallFinder& share : shares)
            crossings_.insert(crossings_.end(), share.crossings_.begin(), share.crossings_.end());
        dropShortWalls();
        return std::move(crossings_);
    }

private:
    struct RowEnd {
        float along;
        vec3 weights;
    };

    // Rows lie at whole multiples of the spacing, and a half, across `axis`.
    void scan(const ChartSplitter& splitter, const ChartSplitter::Polygon& polygon, int axis, size_t share,
              size_t shares) {
        constexpr uint64_t kRowsTogether = 64;
        const auto flatOf = [&](vec3 weights) {
            return interpolate(side_.chart.corners[polygon.slot], weights) * side_.sizeMetres;
        };
        const auto rowOf = [&](uint32_t vertex) { return flatOf(splitter.weights[vertex])[axis] / spacing_ - 0.5f; };
        float low = kInfinity, high = -kInfinity;
        for (const uint32_t vertex : polygon.vertices)
            std::tie(low, high) = std::pair(std::min(low, rowOf(vertex)), std::max(high, rowOf(vertex)));
        if (!(std::ceil(low) < high)) return;
        const Facet facet = side_.facet(polygon.slot);
        for (auto row = int64_t(std::ceil(low)); float(row) < high; ++row) {
            if (uint64_t(row) / kRowsTogether % shares != share) continue;
            RowEnd first{kInfinity}, last{-kInfinity};
            for (size_t i = 0; i < polygon.vertices.size(); ++i) {
                const uint32_t a = polygon.vertices[i], b = polygon.vertices[(i + 1) % polygon.vertices.size()];
                const float fromA = rowOf(a) - float(row), fromB = rowOf(b) - float(row);
                if ((fromA > 0) == (fromB > 0)) continue;
                const vec3 weights =
                    glm::mix(splitter.weights[a], splitter.weights[b], double(fromA / (fromA - fromB)));
                const RowEnd end{flatOf(weights)[1 - axis], weights};
                if (end.along < first.along) first = end;
                if (end.along > last.along) last = end;
            }
            if (first.along < last.along)
                skim(facet, first.weights, last.weights, flatOf(first.weights), flatOf(last.weights));
        }
    }

    void skim(const Facet& facet, vec3 fromWeights, vec3 toWeights, vec2 flatFrom, vec2 flatTo) {
        const Triangle3& corners = facet.corners;
        const vec3 up = facet.normalsAt(fromWeights).face,
                   way = interpolate(corners, toWeights) - interpolate(corners, fromWeights);
        const float rayOffset = rayOffsetOf(corners), length = glm::length(way);
        const vec3 from =
            interpolate(corners, fromWeights) + up * (rayOffset + std::min(kSkimHeight * texel_, lowWall_ / 4));
        const vec3 direction = way / length;
        // It starts early and ends late, so that a wall on the very edge between two triangles is not missed.
        float done = -4 * rayOffset;
        for (uint32_t hits = 0; length > 0 && done < length && hits < kMaxHitsOnARow; ++hits, done += 2 * rayOffset) {
            const std::optional<RayHit> hit = geometry_.closest(from + direction * done, direction, length - done);
            if (!hit) return;
            done += hit->distance;
            const vec3 outward = unitOr(hit->normal - up * glm::dot(hit->normal, up), vec3(0));
            if (std::abs(glm::dot(hit->normal, up)) > kCosSteep || std::abs(glm::dot(outward, direction)) < kCosHeadOn)
                continue;
            const vec3 at = from + direction * done;
            auto& [count, wall] = verdicts_[{hit->instance, hit->triangle}];
            if (count++ % kHitsPerVerdict == 0) wall = thinWallAt(at, hit->normal, outward, up, 4 * rayOffset);
            if (!wall) continue;
            crossings_.push_back({*wall, at - outward * (wall->distanceTo(at) / glm::dot(outward, wall->normal)),
                                  glm::mix(flatFrom, flatTo, done / length)});
        }
    }

    // `at` is on a face, and `outward` is the direction along the surface that it looks in.
    std::optional<Wall> thinWallAt(vec3 at, vec3 normal, vec3 outward, vec3 up, float clearance) const {
        constexpr int kMaxLayers = 6;
        const float reach = kThickWall * texel_;
        const vec3 before = at + outward * clearance;
        if (!geometry_.blocked(before + outward * lowWall_ + up * lowWall_, -outward, 2 * lowWall_))
            return std::nullopt;

        // Through the wall's layers, until there is open space behind one.
        const uint32_t key = keyOfPlace({at, up, outward});
        const auto isOpen = [&](vec3 face, vec3 away, const std::optional<RayHit>& next) {
            const float margin = std::min({kSkimHeight * texel_, lowWall_ / 4, next ? next->distance / 2 : kInfinity});
            return !isBuried(geometry_, face + away * (clearance + margin), up, key);
        };
        float thickness = 0;
        vec3 farNormal = -normal;
        for (int layer = 0; layer < kMaxLayers; ++layer) {
            const vec3 far = at - outward * thickness;
            const std::optional<RayHit> next = geometry_.closest(far - outward * clearance, -outward, reach);
            if (glm::dot(farNormal, normal) < -kCosSteep && isOpen(far, -outward, next)) {
                if (!isOpen(at, outward, geometry_.closest(before, outward, reach))) break;
                const vec3 middle = glm::normalize(normal - farNormal);
                return Wall{middle, glm::dot(middle, (at + far) / 2.0f), thickness / 2};
            }
            if (!next || (thickness += clearance + next->distance) > reach) break;
            farNormal = next->normal;
        }
        return std::nullopt;
    }

    // Crossings near each other are of one wall, which may curve.
    void dropShortWalls() {
        const float cellMetres = kThickWall * spacing_;
        std::map<std::pair<int64_t, int64_t>, uint32_t> firstInCell;
        DisjointSets walls(crossings_.size());
        for (uint32_t i = 0; i < crossings_.size(); ++i) {
            for (int k = 0; k < 4; ++k) {
                const vec2 cell = glm::floor(crossings_[i].flat / cellMetres + 0.5f * vec2(k & 1, k >> 1));
                walls.join(i, firstInCell.try_emplace({int64_t(cell.x), int64_t(cell.y)}, i).first->second);
            }
        }
        std::vector<Bounds<vec2>> boxes(crossings_.size());
        for (uint32_t i = 0; i < crossings_.size(); ++i) boxes[walls.find(i)].add(crossings_[i].flat);
        // A wall that spans a narrow chart is long enough.
        const float shortest =
            onlyRooms_
                ? kShortWallMetres * geometry_.scene().metre
                : std::min({kShortWallTexels * texel_, kShortWallMetres * geometry_.scene().metre,
                            std::max(std::min(side_.sizeMetres.x, side_.sizeMetres.y) - 2 * spacing_, 2 * spacing_)});
        std::vector<Crossing> kept;
        for (uint32_t i = 0; i < crossings_.size(); ++i) {
            if (glm::length(boxes[walls.find(i)].size()) >= shortest) kept.push_back(crossings_[i]);
        }
        crossings_ = std::move(kept);
    }

    const GeometryIndex& geometry_;
    const ChartSide& side_;
    float texel_;
    bool onlyRooms_;
    float lowWall_, spacing_;
    // By triangle, with its count of hits. A long face may change, so it is judged again every kHitsPerVerdict.
    std::map<std::pair<uint32_t, uint32_t>, std::pair<uint32_t, std::optional<Wall>>> verdicts_;
    std::vector<Crossing> crossings_;
};

class WallCutter {
public:
    WallCutter(const ChartSide& side, float texelMetres, ChartSplitter& splitter)
        : side_(side), tolerance_(kOnThePlane * texelMetres), splitter_(splitter) {}

    // Each cut uses up crossings, so this ends.
    void cut(Region region, std::vector<Crossing> crossings) {
        while (!crossings.empty()) {
            const Wall wall = longestOf(crossings);
            const size_t before = crossings.size();
            std::erase_if(crossings, [&](const Crossing& crossing) { return runsThrough(wall, crossing); });
            if (before - crossings.size() < 2) break;
            const auto field = [&](uint32_t slot) {
                const auto [a, b, c] = side_.corners(slot);
                return dvec3(wall.normal) * dmat3(a, b, c) - double(wall.offset);
            };
            if (!reachesBothSides(region, field, wall.halfThickness + tolerance_)) continue;
            std::array<Region, 2> halves = splitter_.split(std::move(region), field, tolerance_);
            std::array<std::vector<Crossing>, 2> theirs;
            for (const Crossing& crossing : crossings) theirs[wall.distanceTo(crossing.middle) > 0].push_back(crossing);
            for (size_t k = 0; k < 2; ++k) cut(std::move(halves[k]), std::move(theirs[k]));
            return;
        }
        if (!region.empty()) regions.push_back(std::move(region));
    }

    std::vector<Region> regions;

private:
    bool runsThrough(const Wall& wall, const Crossing& crossing) const {
        return std::abs(wall.distanceTo(crossing.middle)) <= crossing.wall.halfThickness + 2 * tolerance_ &&
               std::abs(glm::dot(wall.normal, crossing.wall.normal)) > kCosSteep;
    }

    Wall longestOf(std::span<const Crossing> crossings) const {
        constexpr size_t kCandidates = 16;
        std::pair<std::ptrdiff_t, Wall> best{-1, {}};
        for (size_t i = 0; i < crossings.size(); i += 1 + crossings.size() / kCandidates) {
            const Wall& wall = crossings[i].wall;
            const auto count =
                std::ranges::count_if(crossings, [&](const Crossing& c) { return runsThrough(wall, c); });
            if (count > best.first) best = {count, wall};
        }
        return best.second;
    }

    // A floor that ends under a wall needs no cut.
    bool reachesBothSides(const Region& region, const ChartSplitter::Field& field, float distance) const {
        std::array<bool, 2> reaches{};
        for (const ChartSplitter::Polygon& polygon : region) {
            const dvec3 values = field(polygon.slot);
            for (const uint32_t vertex : polygon.vertices) {
                const double value = glm::dot(values, splitter_.weights[vertex]);
                reaches[value > 0] |= std::abs(value) > distance;
            }
        }
        return reaches[0] && reaches[1];
    }

    const ChartSide& side_;
    float tolerance_;
    ChartSplitter& splitter_;
};

}  // namespace

std::vector<std::vector<Region>> cutAlongThinWalls(const GeometryIndex& geometry, const ChartSide& side,
                                                   ChartSplitter& splitter, std::vector<SizedRegion> regions,
                                                   bool onlyRooms) {
    std::vector<std::vector<Crossing>> crossings(regions.size());
    parallelFor(regions.size(), 1, [&](size_t r) {
        crossings[r] = WallFinder(geometry, side, regions[r].texelMetres, onlyRooms).find(splitter, regions[r].region);
    });
    std::vector<std::vector<Region>> parts;
    for (size_t r = 0; r < regions.size(); ++r) {
        WallCutter cutter(side, regions[r].texelMetres, splitter);
        cutter.cut(std::move(regions[r].region), std::move(crossings[r]));
        parts.push_back(std::move(cutter.regions));
    }
    return parts;
}

}  // namespace kiln
