// Greedy octree refinement. A cube's need is its size times the area in it that is shut in by other surfaces, since
// that is where light changes from place to place, and where probes must find the rooms.
#include "kiln/probes/probe_layout.hpp"

#include <map>
#include <queue>

#include "kiln/core/bulk.hpp"
#include "kiln/core/bytes.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

constexpr uint32_t kNeedSamples = 48;
constexpr float kOpenGroundWeight = 0.005f, kMargin = 0.125f;

// A placed triangle, which stands for `weight` like it.
struct SampledFace {
    Triangle3 corners;
    kernel::Plane plane;
    float area, weight;
    bool hasBack;
};

// In a dense scene, a sample of the triangles that are smaller than `smallArea` stands for them all.
std::vector<SampledFace> sampleFaces(const TraceScene& scene, float smallArea) {
    constexpr uint64_t kManyTriangles = 1 << 19;
    uint64_t placed = 0;
    for (const PlacedMesh& mesh : scene.placed) placed += mesh.count;
    const auto stride = uint32_t(1 + placed / kManyTriangles);
    const auto areas = tabulate(scene.tracedTriangles(),
                                [&](size_t t) { return float(glm::length(areaVector(scene.corners(uint32_t(t))))); });
    std::vector<SampledFace> faces;
    for (const PlacedMesh& mesh : scene.placed) {
        const auto areaScale = float(scene.copies[mesh.instance].areaScale());
        uint32_t next = mesh.first + kernel::combineKeys(mesh.id.object, mesh.id.part) % stride;
        for (uint32_t t = mesh.first; t < std::min(mesh.end(), scene.tracedTriangles()); ++t) {
            const float area = areaScale * areas[t];
            const bool isSampled = t == next;
            if (isSampled) next += 1 + kernel::combineKeys(t, mesh.instance) % (2 * stride - 1);
            if (area < smallArea && !isSampled) continue;
            faces.push_back({scene.corners(t, mesh.instance), planeOf(scene.tables, t, mesh.instance), area,
                             float(area < smallArea ? stride : 1), scene.isDoubleSided(t)});
        }
    }
    return faces;
}

struct Octant {
    ProbeSite low;
    std::vector<uint32_t> triangles;  // That may touch it or its margin.
    float need = 0;
    uint32_t firstChild = kNone;
};

class ProbeRefiner {
public:
    ProbeRefiner(ProbeGrid& grid, int levels, const GeometryIndex& geometry)
        : grid_(grid),
          geometry_(geometry),
          scene_(geometry.scene()),
          levels_(levels),
          first_(grid.corner + 0.5 * grid.spacingMetres - geometry.origin()),
          finest_(std::ldexp(grid.spacingMetres, -levels)),
          faces_(sampleFaces(scene_, finest_ * finest_)),
          octants_(grid.cellCount()) {
        for (size_t i = 0; i < octants_.size(); ++i) octants_[i].low = {grid.cellOf(i)};
        for (uint32_t f = 0; f < faces_.size(); ++f) addToCoarseCubes(f);
        parallelFor(octants_.size(), 8, [&](size_t i) { octants_[i].need = needOf(octants_[i]); });
    }

    void refine(size_t maxProbes) {
        constexpr size_t kProbesOfADivision = 27;
        std::priority_queue<std::pair<float, uint32_t>> neediest;
        for (uint32_t i = 0; i < octants_.size(); ++i) neediest.emplace(octants_[i].need, i);
        const float enough = finest_ * finest_ * finest_ / 2;
        while (!neediest.empty() && neediest.top().first > enough &&
               grid_.cellCount() + probes_.size() + kProbesOfADivision <= maxProbes) {
            const uint32_t parent = neediest.top().second;
            neediest.pop();
            divide(parent);
            for (uint32_t k = 0, child = octants_[parent].firstChild; k < 8; ++k)
                neediest.emplace(octants_[child + k].need, child + k);
        }
    }

    void writeTree() {
        if (probes_.empty()) return;
        probes_.clear();
        grid_.tree.resize(roundUp(grid_.cellCount(), 8));
        for (uint32_t i = 0; i < grid_.cellCount(); ++i) {
            const uint32_t entry = octants_[i].firstChild == kNone ? 0 : write(octants_[i]);
            grid_.tree[i] = entry;
        }
    }

private:
    float sizeOf(const Octant& octant) const { return grid_.spacingMetres * octant.low.stepInCells(); }
    vec3 centreOf(const Octant& octant) const { return first_ + (vec3(octant.low.point) + 0.5f) * sizeOf(octant); }

    // The margin takes in the floor, which lies half of the finest step below the lowest probes.
    float reachOf(const Octant& octant) const {
        return sizeOf(octant) / 2 + std::max(kMargin * sizeOf(octant), 0.6f * finest_);
    }

    bool mayTouch(const Octant& octant, uint32_t triangle) const {
        Bounds<vec3> box;
        for (const vec3 corner : faces_[triangle].corners) box.add(corner - centreOf(octant));
        const kernel::Plane& plane = faces_[triangle].plane;
        return largest(glm::max(box.low, -box.high)) <= reachOf(octant) &&
               std::abs(glm::dot(plane.normal, centreOf(octant)) - plane.offset) <=
                   reachOf(octant) * glm::dot(glm::abs(plane.normal), vec3(1));
    }

    void addToCoarseCubes(uint32_t triangle) {
        Bounds<vec3> box;
        for (const vec3 corner : faces_[triangle].corners) box.add((corner - first_) / grid_.spacingMetres);
        const ivec3 low = glm::clamp(box.low - 0.5f, vec3(0), vec3(grid_.counts - 2)),
                    high = glm::clamp(box.high + 0.5f, vec3(0), vec3(grid_.counts - 2));
        for (int z = low.z; z <= high.z; ++z) {
            for (int y = low.y; y <= high.y; ++y) {
                for (int x = low.x; x <= high.x; ++x) {
                    Octant& octant = octants_[grid_.indexOf({x, y, z})];
                    if (mayTouch(octant, triangle)) octant.triangles.push_back(triangle);
                }
            }
        }
    }

    // Triangles are sampled by their number, not their area, so that a house is found on a wide ground.
    float needOf(const Octant& octant) const {
        constexpr float kRoomMetres = 8, kThickestSlabMetres = 2;
        if (octant.triangles.empty() || octant.low.level == levels_) return 0;
        const float size = sizeOf(octant), face = size * size;
        const auto key = kernel::combineKeys(kernel::mixBits(uint32_t(octant.low.point.x + 4096 * octant.low.point.z)),
                                             uint32_t(octant.low.point.y));
        float shutIn = 0;
        for (uint32_t i = 0; i < kNeedSamples; ++i) {
            const auto& [corners, plane, area, weight, hasBack] =
                faces_[octant.triangles[startOfPart(i, kNeedSamples, octant.triangles.size())]];
            const kernel::Sampler rng = kernel::makeSampler(key, i);
            const vec3 eye =
                centreOf(octant) + size * (vec3(kernel::sample2D(rng, 0), kernel::sample1D(rng, 1)) - 0.5f);
            const vec3 foot = interpolate(corners, glm::mix(nearestWeights(corners, eye), vec3(1.0f / 3), 1e-3f));
            const vec3 normal = hasBack && glm::dot(eye - foot, plane.normal) < 0 ? -plane.normal : plane.normal;
            if (normal == vec3(0) || largest(glm::abs(foot - centreOf(octant))) > reachOf(octant)) continue;
            const std::optional<RayHit> hit = geometry_.closest(foot + normal * plane.rayOffset,
                                                                kernel::sampleCosine(normal, kernel::sample2D(rng, 2)),
                                                                std::max(size, kRoomMetres * scene_.metre));
            if (hit && (!hit->backFace || (hit->doubleSided && hit->distance > kThickestSlabMetres * scene_.metre)))
                shutIn += std::min(area, face) * weight;
        }
        shutIn *= float(octant.triangles.size()) / kNeedSamples;
        return size * (std::min(shutIn, 6 * face) + kOpenGroundWeight * face);
    }

    uint32_t probeAt(const ProbeSite& site) {
        const auto next = uint32_t(grid_.cellCount() + probes_.size());
        return probes_.try_emplace({site.level, site.point.x, site.point.y, site.point.z}, next).first->second;
    }

    void divide(uint32_t parent) {
        const auto first = octants_[parent].firstChild = uint32_t(octants_.size());
        const ProbeSite low{2 * octants_[parent].low.point, octants_[parent].low.level + 1};
        const std::vector<uint32_t> triangles = std::move(octants_[parent].triangles);
        for (int k = 0; k < 27; ++k) probeAt({low.point + ivec3(k % 3, k / 3 % 3, k / 9), low.level});
        for (int k = 0; k < 8; ++k) octants_.push_back({{low.point + cornerOfCube(k), low.level}});
        parallelFor(low.level < levels_ ? 8 : 0, 1, [&](size_t k) {
            Octant& child = octants_[first + k];
            std::ranges::copy_if(triangles, std::back_inserter(child.triangles),
                                 [&](uint32_t t) { return mayTouch(child, t); });
            child.need = needOf(child);
        });
    }

    // Returns its entry.
    uint32_t write(const Octant& octant) {
        const auto block = uint32_t(grid_.tree.size());
        const bool leaf = octant.firstChild == kNone;
        grid_.tree.resize(block + 8);
        for (uint32_t k = 0; k < 8; ++k) {
            const ProbeSite site{octant.low.point + cornerOfCube(int(k)), octant.low.level};
            const uint32_t entry = leaf ? probeAt(site) : write(octants_[octant.firstChild + k]);
            if (leaf && entry == grid_.cellCount() + grid_.finerSites.size()) grid_.finerSites.push_back(site);
            grid_.tree[block + k] = entry;
        }
        return leaf ? block | kernel::kProbeLeaf : block;
    }

    ProbeGrid& grid_;
    const GeometryIndex& geometry_;
    const TraceScene& scene_;
    int levels_;
    vec3 first_;  // The first probe's site.
    float finest_;
    std::vector<SampledFace> faces_;
    std::vector<Octant> octants_;  // First one for each cell, and then their descendants.
    std::map<std::array<int, 4>, uint32_t> probes_;
};

}  // namespace

ProbeGrid refineProbes(ProbeLayout layout, const GeometryIndex& geometry) {
    if (layout.levels == 0) return std::move(layout.grid);
    ProbeRefiner refiner(layout.grid, layout.levels, geometry);
    refiner.refine(layout.maxProbes());
    refiner.writeTree();
    return std::move(layout.grid);
}

}  // namespace kiln
