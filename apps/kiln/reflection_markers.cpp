#include "reflection_markers.hpp"

namespace kiln::cli {

std::vector<Caster> markersOf(const BakedReflections& reflections, const std::shared_ptr<const Mesh>& ball,
                              const Bounds<dvec3>& scene, float exposure) {
    const auto chrome = std::make_shared<Material>();
    chrome->metallic = 1;
    chrome->roughness = 0;
    const auto reach = float(largest(scene.size()) / 2);
    std::vector<Caster> markers;
    for (const ReflectionProbe& probe : reflections.probes) {
        const auto add = [&](vec3 centre, vec3 radii, const std::shared_ptr<const Material>& material) {
            dmat4 matrix(probe.axes * mat3(radii.x, 0, 0, 0, radii.y, 0, 0, 0, radii.z));
            matrix[3] = dvec4(probe.position + dvec3(probe.axes * centre), 1);
            markers.push_back({{kNone, uint32_t(markers.size())}, ball, matrix, material, false, false});
        };
        const Bounds<vec3> box{glm::max(probe.box.low, -reach), glm::min(probe.box.high, reach)};
        const float size = -largest(-box.size()), hue = 2.4f * float(&probe - reflections.probes.data());
        const vec3 colour = (0.5f + 0.5f * glm::cos(hue - vec3(0, 2.1f, 4.2f))) / exposure;
        const auto paint = std::make_shared<Material>();
        paint->baseColour = vec4(colour, 1);
        paint->unlit = true;
        add(vec3(0), vec3(0.06f * size), chrome);
        // Each edge is a long, thin ball.
        for (int edge = 0; edge < 12; ++edge) {
            const int axis = edge / 4;
            vec3 at(0.5f), radii(0.008f * size);
            at[(axis + 1) % 3] = float(edge & 1);
            at[(axis + 2) % 3] = float(edge >> 1 & 1);
            radii[axis] = box.size()[axis] / 2;
            add(glm::mix(box.low + 0.01f * size, box.high - 0.01f * size, at), radii, paint);
        }
    }
    return markers;
}

}  // namespace kiln::cli
