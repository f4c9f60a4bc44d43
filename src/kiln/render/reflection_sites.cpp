#include "kiln/render/live_reflections.hpp"

#include <tuple>

namespace kiln {

std::vector<Bounds<dvec3>> divideIntoRooms(Bounds<dvec3> scene, size_t maxCount) {
    constexpr double kRoomMetres = 10, kMinHeightFraction = 0.2;
    if (scene.empty()) return {};
    // Bare ground needs air above it.
    scene.high.y =
        std::max(scene.high.y, scene.low.y + kMinHeightFraction * std::min<double>(largest(scene.size()), kRoomMetres));
    ivec3 counts(1);
    while (largest(scene.size() / dvec3(counts)) > kRoomMetres) {
        ivec3 more = counts;
        ++more[largestAxis(scene.size() / dvec3(counts))];
        if (size_t(more.x) * more.y * more.z > maxCount) break;
        counts = more;
    }
    std::vector<Bounds<dvec3>> rooms;
    const dvec3 size = scene.size() / dvec3(counts);
    for (int i = 0; i < counts.x * counts.y * counts.z; ++i) {
        const dvec3 low =
            scene.low + size * dvec3(ivec3(i % counts.x, i / counts.x % counts.y, i / counts.x / counts.y));
        rooms.push_back({low, low + size});
    }
    return rooms;
}

dvec3 capturePositionIn(const Bounds<dvec3>& box, const ProbeGrid& probes) {
    dvec3 site = box.centre();
    double nearest = kInfinity;
    for (size_t i = 0; i < probes.probes.size(); ++i) {
        const dvec3 position = probes.positionOf(i);
        const bool usable = probes.probes[i].valid && largest(probes.probes[i].radiance[0]) > 0 &&
                            glm::clamp(position, box.low, box.high) == position;
        if (usable && glm::distance(position, box.centre()) < nearest)
            std::tie(site, nearest) = std::pair(position, glm::distance(position, box.centre()));
    }
    return site;
}

}  // namespace kiln
