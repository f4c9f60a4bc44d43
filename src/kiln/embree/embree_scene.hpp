#pragma once

#include <mutex>

#include "kiln/bake/trace_scene.hpp"
#include "kiln/kernel/lights.h"
#include "kiln/scene/ray_query.hpp"

namespace kiln {

/// A flattened scene in Embree. Hits are watertight, and a cutout's holes are never hits.
class EmbreeScene : public RayQuery {
public:
    /// Throws a Failure if Embree does.
    explicit EmbreeScene(std::shared_ptr<const TraceScene> scene);
    ~EmbreeScene() override;

    /// Ties go as kernel::isBetterHit says.
    kernel::Hit closestHit(const kernel::Ray& ray) const;

    /// One of kernel::kRayClear, kRayFiltered and kRayBlocked.
    uint32_t anyHit(const kernel::Ray& ray) const;

    const TraceScene& flat() const { return *scene_; }

    dvec3 origin() const override { return scene_->origin; }
    std::optional<RayHit> closest(vec3 from, vec3 direction, float reach) const override;
    bool blocked(vec3 from, vec3 direction, float reach) const override;
    bool listFacesNear(vec3 centre, float reach, size_t most, std::vector<SolidFace>& faces) const override;

    InstanceId instanceOf(const RayHit& hit) const override;

private:
    struct Handles;
    std::shared_ptr<const TraceScene> scene_;
    std::unique_ptr<Handles> handles_;
};

/// Builds an EmbreeScene when it is first asked for, which may throw a Failure.
class LazyEmbreeScene {
public:
    explicit LazyEmbreeScene(std::shared_ptr<const TraceScene> scene) : scene_(std::move(scene)) {}

    const TraceScene& flat() const { return *scene_; }
    const EmbreeScene& get();

private:
    std::shared_ptr<const TraceScene> scene_;
    std::mutex mutex_;
    std::optional<EmbreeScene> built_;
};

/// Such as "3.13.5".
const char* embreeVersion();

}  // namespace kiln
