// The one place where a device is chosen. Each function throws a Failure.
#pragma once

#include <future>

#include "kiln/gather/gatherer.hpp"
#include "kiln/gpu/device_info.hpp"
#include "kiln/session/session.hpp"

namespace kiln {

class DeviceChooser {
public:
    DeviceChooser(const MachineOptions& machine, Progress& progress);

    /// Whether a GPU is starting on another thread, so that there is time for other work before `choose`.
    bool startsInBackground() const;

    /// The first call decides. A GPU comes with the CPU to finish if it fails.
    Gatherer& choose(const SceneSize& size);
    void close() { chosen_.reset(); }

private:
    const MachineOptions& machine_;
    Progress& progress_;
    DeviceChoice::Kind kind_;
    std::unique_ptr<Gatherer> chosen_;
    std::future<Result<std::unique_ptr<Gatherer>>> gpu_;
};

/// Lets a bake unwrap and place its texels while the device is still starting and loading the scene. `choose` is called
/// on another thread. It must check that the scene fits, since the bake cannot.
std::unique_ptr<Gatherer> loadInBackground(std::function<Gatherer&()> choose);

// Vulkan does not say how fast a GPU is, and an integrated one may be many times slower than the CPU or many times
// faster. So both trace a small scene.

/// False for a discrete GPU with more than 4 GiB, which is not worth the trial's time.
bool mayBeSlowerThanCpu(const gpu::DeviceInfo& device);

/// Fails, with both rates, if `gpu` is slower than `cpu` on the caller's threads. Replaces the scene of each.
Status checkFasterThanCpu(Gatherer& gpu, Gatherer& cpu);

}  // namespace kiln
