#include "kiln/session/device.hpp"

#include "kiln/bake/fallback_gatherer.hpp"
#include "kiln/gather/cpu/cpu_gatherer.hpp"
#include "kiln/gather/forwarding_gatherer.hpp"
#include "kiln/gather/vulkan/vulkan_gatherer.hpp"

namespace kiln {
namespace {

DeviceChoice::Kind kindToTry(const DeviceChoice& choice) {
    return choice.kind == DeviceChoice::Kind::Auto && !gpu::isBuiltIn() ? DeviceChoice::Kind::Cpu : choice.kind;
}

std::unique_ptr<Gatherer> openGpu(const MachineOptions& machine, Progress& progress) {
    const bool automatic = machine.device.kind == DeviceChoice::Kind::Auto;
    const VulkanOptions options{.memoryBytes = machine.memoryBytes,
                                .traversal = machine.traversal,
                                .onBuiltinFallback = [&progress](const Error& cause) {
                                    progress.warn(fmt::format("{}; using Kiln's own traversal", cause.message));
                                }};
    std::unique_ptr<Gatherer> gpu =
        (machine.hostDevice ? makeVulkanGathererOn(*machine.hostDevice, options)
                            : makeVulkanGatherer({.index = machine.device.index, .allowSoftware = !automatic}, options))
            .value();
    const gpu::DeviceInfo& info = *gpu->gpuInfo();
    if (automatic && info.kind == gpu::DeviceKind::Software)
        refuse(ErrorKind::Device, "{} is a software driver", info.name);
    if (automatic && mayBeSlowerThanCpu(info)) checkFasterThanCpu(*gpu, *makeCpuGatherer(machine.traversal)).value();
    return gpu;
}

// A new thread is not under the caller's limit on threads by itself.
template <class Work>
auto launch(std::launch policy, int threads, Work work) {
    return std::async(policy, [=] {
        std::invoke_result_t<Work> result = Error();
        runOnThreads(threads, [&] { result = work(); });
        return result;
    });
}

class BackgroundLoader : public ForwardingGatherer {
public:
    explicit BackgroundLoader(std::function<Gatherer&()> choose) : choose_(std::move(choose)) {}

    Status load(std::shared_ptr<const TraceScene> scene) override {
        if (loaded_.valid()) return ForwardingGatherer::load(std::move(scene));
        loaded_ = launch(std::launch::async, threadCount(),
                         [this, scene] { return attempt([&] { (device_ = &choose_())->load(scene).value(); }); });
        return {};
    }

    DeviceLimits deviceLimits(const SceneSize& /*size*/) const override { return {}; }

private:
    Gatherer& inner() const override {
        loaded_.get().value();
        return *device_;
    }

    std::function<Gatherer&()> choose_;
    Gatherer* device_ = nullptr;
    std::shared_future<Status> loaded_;  // Last, since destroying it waits for the thread.
};

}  // namespace

DeviceChooser::DeviceChooser(const MachineOptions& machine, Progress& progress)
    : machine_(machine), progress_(progress), kind_(kindToTry(machine.device)) {
    if (kind_ == DeviceChoice::Kind::Cpu) return;
    gpu_ = launch(startsInBackground() ? std::launch::async : std::launch::deferred,
                  machine.threads > 0 ? machine.threads : threadCount(),
                  [this] { return attempt([&] { return openGpu(machine_, progress_); }); });
}

// A host's queue may be used only on the host's thread.
bool DeviceChooser::startsInBackground() const {
    return kind_ != DeviceChoice::Kind::Cpu && gpu::isBuiltIn() && !machine_.hostDevice;
}

Gatherer& DeviceChooser::choose(const SceneSize& size) {
    if (chosen_) return *chosen_;
    if (kind_ == DeviceChoice::Kind::Cpu) return *(chosen_ = makeCpuGatherer(machine_.traversal));
    Result<std::unique_ptr<Gatherer>> gpu = gpu_.valid() ? gpu_.get() : fail(ErrorKind::Device, "it has been closed");
    if (kind_ == DeviceChoice::Kind::Gpu) {
        if (!gpu) refuse(gpu.error().kind, "cannot bake on a GPU: {}", gpu.error().message);
    } else if (const Status usable = gpu ? checkDeviceFits(*gpu.value(), size) : gpu.error(); !usable) {
        progress_.note(fmt::format("baking on the CPU, because {}", usable.error().message));
        return *(chosen_ = makeCpuGatherer(machine_.traversal));
    }
    chosen_ = withFallback(std::move(gpu).value(), makeCpuGatherer(machine_.traversal), [this](const Error& cause) {
        progress_.warn(fmt::format("{}; finishing on the CPU", cause.message));
    });
    return *chosen_;
}

std::unique_ptr<Gatherer> loadInBackground(std::function<Gatherer&()> choose) {
    return std::make_unique<BackgroundLoader>(std::move(choose));
}

}  // namespace kiln
