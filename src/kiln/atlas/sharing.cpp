#include "kiln/atlas/sharing.hpp"

#include <map>
#include <set>

#include "kiln/atlas/density.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln {

std::vector<Sharing> chooseSharing(const Scene& scene, const AtlasSettings& settings, float texelsPerMetre) {
    // Rectangles waste texels on what is hidden, and not every reader applies them, so UVs are copied up to this cost.
    constexpr size_t kMostBytesOfCopiedUvs = 4 << 20;
    // A vertex costs as much as about ten texels, and dividing a mesh saves about a third of its texels.
    constexpr double kTexelsWorthAVertex = 30;

    std::map<const Mesh*, size_t> copies;
    for (const Instance& instance : scene.instances) copies[instance.mesh.get()] += instance.getsLightmap();
    std::set<uint32_t> withRectangles;
    for (const Instance& instance : scene.instances) {
        if (!instance.getsLightmap()) continue;
        const size_t bytes = (copies.at(instance.mesh.get()) - 1) * instance.mesh->positions.size() * sizeof(vec2);
        if (settings.shareMeshes || instance.copy != kNone || bytes > kMostBytesOfCopiedUvs)
            withRectangles.insert(instance.id.object);
    }
    std::vector<Sharing> sharing(scene.instances.size(), Sharing::Nothing);
    parallelFor(sharing.size(), 16, [&](size_t i) {
        const Instance& instance = scene.instances[i];
        if (withRectangles.contains(instance.id.object)) {
            sharing[i] = Sharing::Uvs;
        } else if (copies.at(instance.mesh.get()) > 1 &&
                   receivingArea(instance) * texelsPerMetre * texelsPerMetre <
                       kTexelsWorthAVertex * double(instance.mesh->positions.size())) {
            sharing[i] = Sharing::Vertices;
        }
    });
    return sharing;
}

}  // namespace kiln
