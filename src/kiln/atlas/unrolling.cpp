#include "kiln/atlas/unrolling.hpp"

#include <unordered_map>
#include <unordered_set>

namespace kiln {
namespace {

// How far, in heights of its triangle, a corner may land from where it was put before.
constexpr float kSamePlace = 0.1f;  // Within this it goes there, which stretches the triangle by as much.
constexpr float kFarSide = 2.5f;    // Beyond this the patch has come round a tube. Between the two it is not paper.

class Unroller {
public:
    explicit Unroller(const std::vector<Face>& faces) : faces_(faces) {}

    std::optional<Chart> unroll(uint32_t seed) {
        const vec2 end(faces_[seed].edgeLength(0), 0);
        places_.insert({{faces_[seed].points[0], vec2(0)}, {faces_[seed].points[1], end}});
        if (!lay(seed, 0, vec2(0), end)) return std::nullopt;
        for (size_t slot = 0; slot < chart_.triangles.size(); ++slot) {
            const Face& face = faces_[chart_.triangles[slot]];
            const Triangle2 flat = chart_.corners[slot];
            for (int e = 0; e < 3; ++e) {
                if (!face.smooth[e] || face.neighbours[e] == kNone || laid_.contains(face.neighbours[e])) continue;
                const std::array<uint32_t, 3>& points = faces_[face.neighbours[e]].points;
                const auto hinge =
                    int(std::find(points.begin(), points.end(), face.points[(e + 1) % 3]) - points.begin());
                if (!lay(face.neighbours[e], hinge, flat[(e + 1) % 3], flat[e])) return std::nullopt;
            }
        }
        return std::move(chart_);
    }

private:
    // Lays a face down with edge `hinge` from `from` to `to`.
    bool lay(uint32_t index, int hinge, vec2 from, vec2 to) {
        const Face& face = faces_[index];
        if (face.isDegenerate() || from == to) return false;
        const int next = (hinge + 1) % 3, free = (hinge + 2) % 3;
        const vec3 edge = face.corners[next] - face.corners[hinge];
        const float along = glm::dot(face.corners[free] - face.corners[hinge], edge) / glm::dot(edge, edge);
        const float height = 2 * face.area / glm::length(edge);
        const float thinnest = 2 * face.area / std::max({face.edgeLength(0), face.edgeLength(1), face.edgeLength(2)});
        const vec2 forward = glm::normalize(to - from);
        vec2 corner = glm::mix(from, to, along) + height * vec2(-forward.y, forward.x);

        bool known = false;
        for (auto [place, end] = places_.equal_range(face.points[free]); place != end && !known; ++place) {
            const float miss = glm::distance(place->second, corner);
            known = miss <= kSamePlace * thinnest;
            if (known) corner = place->second;
            if (!known && miss < kFarSide * thinnest) return false;
        }
        if (!known) places_.emplace(face.points[free], corner);
        Triangle2& flat = chart_.corners.emplace_back();
        flat[hinge] = from;
        flat[next] = to;
        flat[free] = corner;
        chart_.triangles.push_back(index);
        laid_.insert(index);
        return true;
    }

    const std::vector<Face>& faces_;
    Chart chart_;
    std::unordered_set<uint32_t> laid_;
    std::unordered_multimap<uint32_t, vec2> places_;
};

}  // namespace

std::optional<Chart> unrollPatch(const std::vector<Face>& faces, uint32_t seed) { return Unroller(faces).unroll(seed); }

}  // namespace kiln
