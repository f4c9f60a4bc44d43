#include "kiln/atlas/visibility.hpp"

#include "kiln/atlas/open_space.hpp"
#include "kiln/core/hash.hpp"

namespace kiln {
namespace {

constexpr float kContactGapTexels = 0.1f;
// A small thing turned inside out looks like a sealed room, but nobody could be in it.
constexpr float kSmallestRoomMetres = 0.3f, kSmallestRoomTexels = 10;

constexpr double kTexelsPerPoint = 4;
constexpr uint32_t kMinPoints = 12;
constexpr double kManyPoints = 2048;  // Beyond this, their number grows as the square root of the area.
constexpr float kMinRayBudget = 48, kTrustedRayBudget = 256, kMaxRayBudget = 4096;
constexpr size_t kMaxCavityPoints = 8;

// Most backs are inside solids, where every sample fails. So where the front shows, the back gets fewer.
constexpr uint32_t kFrontPointsPerBackPoint = 4, kMaxBackPoints = 256;

// Signs of use cost a long walk, so they are sought from this many samples, and then from ever fewer.
constexpr uint32_t kEagerSearches = 12;

struct SurfaceSample {
    vec3 position, normal;
    float rayOffset;
    uint32_t key;
    bool onBack;

    vec3 above() const { return position + normal * rayOffset; }
};

// Tests the samples of one side of a surface. It remembers a point in each cavity that a long walk finds, and later
// samples that can see such a point are in the same cavity.
class OpenSpaceTest {
public:
    OpenSpaceTest(const GeometryIndex& geometry, float gap, float rayBudget)
        : geometry_(geometry), gap_(gap), rayBudget_(rayBudget) {}

    bool isOpen(const SurfaceSample& sample) {
        if (isInContact(sample)) return false;
        const Space space = classify(sample);
        if (space == Space::Open) return true;
        if (++enclosed_ > kEagerSearches && enclosed_ % (enclosed_ / kEagerSearches + 1) != 0) return false;
        return showsSignsOfUse(geometry_, sample.above(), sample.normal, sample.key, space);
    }

private:
    Space classify(const SurfaceSample& sample) {
        const vec3 above = sample.above();
        const auto isInSight = [&](vec3 cavityPoint) {
            const float distance = glm::distance(above, cavityPoint);
            return glm::dot(cavityPoint - above, sample.normal) > 0 &&
                   !geometry_.blocked(above, (cavityPoint - above) / distance, distance);
        };
        if (std::any_of(cavityPoints_.rbegin(), cavityPoints_.rend(), isInSight)) return Space::Cavity;
        const Space space = classifySpace(geometry_, above, sample.normal, sample.key, rayBudget_);
        if (space != Space::Cavity || rayBudget_ < kTrustedRayBudget) return space;
        if (const std::optional<RayHit> opposite = geometry_.closest(above, sample.normal, kernel::kFar)) {
            if (cavityPoints_.size() == kMaxCavityPoints) cavityPoints_.erase(cavityPoints_.begin());
            cavityPoints_.push_back(above + sample.normal * (opposite->distance / 2));
        }
        return space;
    }

    bool isInContact(const SurfaceSample& sample) const {
        if (geometry_.blocked(sample.above(), sample.normal, gap_)) return true;
        if (sample.onBack) return false;
        // With an opposing face in the same plane, this is a contact if there is a solid behind, and else a thin sheet.
        const vec3 below = sample.position - sample.normal * sample.rayOffset;
        const std::optional<RayHit> coincident = geometry_.closest(below, sample.normal, 2 * sample.rayOffset);
        return coincident && !coincident->backFace && isBuried(geometry_, below, -sample.normal, sample.key);
    }

    const GeometryIndex& geometry_;
    float gap_, rayBudget_;
    uint32_t enclosed_ = 0;
    std::vector<vec3> cavityPoints_;
};

}  // namespace

uint32_t keyOfPlace(const Triangle3& corners) { return uint32_t(hashValues(0, corners)); }

VisibleSide findVisibleSide(const GeometryIndex& geometry, const Instance& instance,
                            std::span<const uint32_t> triangles, float texelMetres) {
    const Placement placement(instance.worldFromMesh, geometry.origin());
    const Mesh& mesh = *instance.mesh;
    std::vector<double> areaCdf;
    double area = 0;
    for (const uint32_t t : triangles) areaCdf.push_back(area += glm::length(areaVector(placement.triangle(mesh, t))));
    if (!(area > 0)) return VisibleSide::None;

    const double wanted = std::min(area / (kTexelsPerPoint * texelMetres * texelMetres), 1e9);
    const auto count = kMinPoints + uint32_t(std::min(wanted, std::sqrt(kManyPoints * wanted)));
    const uint32_t key = keyOfPlace(placement.triangle(mesh, triangles.front()));
    const auto sampleAt = [&](uint32_t i, bool onBack) {
        const kernel::Sampler sampler = kernel::makeSampler(key, i);
        const auto slot = std::upper_bound(areaCdf.begin(), areaCdf.end() - 1, kernel::sample1D(sampler, 0) * area);
        const uint32_t triangle = triangles[size_t(slot - areaCdf.begin())];
        const Triangle3 corners = placement.triangle(mesh, triangle);
        const vec3 weights(0, kernel::sampleTriangle(kernel::sample2D(sampler, 1)));
        const vec3 face = placement.normalsAt(mesh, triangle, weights).face;
        return SurfaceSample{interpolate(corners, weights), onBack ? -face : face, rayOffsetOf(corners),
                             kernel::combineKeys(key, i), onBack};
    };
    const float smallestRoom =
        std::min(kSmallestRoomMetres * geometry.scene().metre, kSmallestRoomTexels * texelMetres);
    const auto shows = [&](uint32_t samples, bool onBack, bool needsRoom) {
        // One open sample decides, so the more samples there are, the more rays each one needs.
        OpenSpaceTest test(geometry, kContactGapTexels * texelMetres,
                           std::clamp(4 * float(samples), kMinRayBudget, kMaxRayBudget));
        for (uint32_t i = 0; i < samples; ++i) {
            const SurfaceSample sample = sampleAt(i, onBack);
            if (needsRoom && isCramped(geometry, sample.above(), sample.normal, sample.key, smallestRoom)) continue;
            if (test.isOpen(sample)) return true;
        }
        return false;
    };

    const bool front = shows(count, false, false);
    const bool back = instance.material && instance.material->doubleSided &&
                      shows(front ? std::min(count / kFrontPointsPerBackPoint, kMaxBackPoints) : count, true, front);
    if (!back) return front ? VisibleSide::Front : VisibleSide::None;
    const auto hasRoom = [&](uint32_t i) {
        const SurfaceSample sample = sampleAt(i, false);
        return !isCramped(geometry, sample.above(), sample.normal, sample.key, smallestRoom);
    };
    bool insideOut = true;
    for (uint32_t i = 0; i < count && front && insideOut; ++i) insideOut = !hasRoom(i);
    return insideOut ? VisibleSide::Back : VisibleSide::Both;
}

}  // namespace kiln
