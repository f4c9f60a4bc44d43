#include "kiln/render/mirror.hpp"

namespace kiln {

template <class Visit>
void MirrorChooser::forEachInView(const Items& items, const Viewpoint& camera, const Visit& visit) {
    for (size_t i = 0; i < items.all.size(); ++i) {
        const Item& item = items.all[i];
        if (!mayBeMirror(*item.material->source) || !item.drawn || !camera.maySee(item.bounds)) continue;
        const auto [entry, added] = known_.try_emplace({item.mesh, item.material});
        if (added) entry->second = findMirrors(*item.source, *item.material->source);
        for (const Mirror& own : entry->second) {
            const Mirror mirror = transformed(own, items.records[i].worldFromMesh);
            const vec3 centre = mirror.centre;
            if (glm::dot(planeOf(mirror), camera.eye) > 0 && camera.maySee(boxAround(centre, mirror.radius)))
                visit(i, mirror);
        }
    }
}

std::optional<Mirror> MirrorChooser::choose(Items& items, const Viewpoint& camera) {
    // Unless it is said to be a mirror, one that looks smaller than this is not worth a second pass.
    constexpr float kLeastRadians = 0.05f;
    std::optional<Mirror> chosen;
    std::pair<float, uint64_t> best;
    forEachInView(items, camera, [&](size_t i, const Mirror& mirror) {
        const std::pair score(mirror.radius / glm::length(vec3(camera.eye) - vec3(mirror.centre) * camera.eye.w),
                              items.all[i].contentHash);
        if (score > best && (score.first > kLeastRadians || items.all[i].material->source->mirror))
            std::tie(chosen, best) = std::pair(mirror, score);
    });
    if (!chosen) return chosen;
    forEachInView(items, camera, [&](size_t i, const Mirror& mirror) {
        items.records[i].inMirror |=
            glm::dot(mirror.normal, chosen->normal) > 0.9999f &&
            std::abs(glm::dot(planeOf(*chosen), vec4(mirror.centre, 1))) < toleranceOf(*chosen);
    });
    return chosen;
}

}  // namespace kiln
