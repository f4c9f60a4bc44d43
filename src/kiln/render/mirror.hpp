#pragma once

#include <map>

#include "kiln/draw/viewpoint.hpp"
#include "kiln/render/items.hpp"
#include "kiln/scene/mirrors.hpp"

namespace kiln {

/// Chooses the frame's one planar reflection.
class MirrorChooser {
public:
    /// The mirror that looks largest from `camera`. Sets `inMirror` on every item that has one in that plane.
    std::optional<Mirror> choose(Items& items, const Viewpoint& camera);

    /// Forgets the meshes and materials that it has met.
    void clear() { known_.clear(); }

private:
    template <class Visit>
    void forEachInView(const Items& items, const Viewpoint& camera, const Visit& visit);

    std::map<std::pair<const GpuMesh*, const GpuMaterial*>, std::vector<Mirror>> known_;
};

inline vec4 planeOf(const Mirror& mirror) { return {mirror.normal, -glm::dot(mirror.normal, vec3(mirror.centre))}; }

/// How far from its plane a point may be, and still be on it.
inline float toleranceOf(const Mirror& mirror) { return 0.01f * mirror.radius; }

}  // namespace kiln
