#include "kiln/session/device.hpp"

#include <thread>

#include "kiln/bake/flatten.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/core/stopwatch.hpp"
#include "kiln/gather/gather_job.hpp"
#include "kiln/kernel/random.h"
#include "kiln/platform/platform.hpp"

namespace kiln {
namespace {

// What each thread after the first adds, since threads share cores and memory. 16 trace 10 times as fast as one.
constexpr double kThreadEfficiency = 0.6;

// A random point in the unit cube about the origin.
vec3 scattered(uint32_t key) {
    return vec3(kernel::fractionOf(key, 0), kernel::fractionOf(key, 1), kernel::fractionOf(key, 2)) - 0.5f;
}

// A cloud of small triangles under a sun and a sky.
std::shared_ptr<const TraceScene> makeTrialScene() {
    constexpr uint32_t kTriangles = 8192;
    auto cloud = std::make_shared<Mesh>();
    for (uint32_t i = 0; i < 3 * kTriangles; ++i) {
        cloud->positions.push_back(scattered(i / 3) + 0.08f * scattered(~i));
        cloud->indices.push_back(i);
    }
    Scene scene;
    Instance& instance = scene.instances.emplace_back();
    instance.mesh = std::move(cloud);
    instance.material = std::make_shared<const Material>();
    scene.lights.push_back({.type = LightType::Sun});
    scene.sky.radianceNits = vec3(1);
    return flattenScene(scene);
}

// Gathers ever more points, until that takes long enough to time. The first job waits for shaders, so it is not timed.
double raysPerSecond(Gatherer& gatherer, const std::function<double()>& now) {
    constexpr uint32_t kFirstCount = 1 << 8, kLastCount = 1 << 18, kSamples = 2, kBounces = 3;
    constexpr double kEnoughSeconds = 0.025;
    const vec3 up(0, 1, 0);
    std::vector<GatherPoint> points;
    double best = 0;
    for (uint32_t count = kFirstCount; count <= kLastCount; count *= 4) {
        for (auto i = uint32_t(points.size()); i < count; ++i)
            points.push_back({scattered(kernel::mixBits(i)), kernel::mixBits(i), up, 0, up, 0, vec3(0), vec3(0)});
        const double start = now();
        const uint64_t rays =
            gatherer.gather({GatherPass::Paths, points, 0, kSamples, 0, kBounces}, [](double) {})->rays;
        const double seconds = std::max(now() - start, 1e-9);
        if (count == kFirstCount) continue;
        best = std::max(best, double(rays) / seconds);
        if (seconds > kEnoughSeconds) break;
    }
    return best;
}

}  // namespace

bool mayBeSlowerThanCpu(const gpu::DeviceInfo& device) {
    return device.kind != gpu::DeviceKind::Discrete || device.memoryBytes <= uint64_t(4) << 30;
}

Status checkFasterThanCpu(Gatherer& gpu, Gatherer& cpu) {
    return attempt([&] {
        const std::shared_ptr<const TraceScene> scene = makeTrialScene();
        gpu.load(scene).value();
        cpu.load(scene).value();
        double cpuRate = 0;
        // By CPU time, so that other work on the machine does not count.
        runOnThreads(1, [&] { cpuRate = raysPerSecond(cpu, platform::threadCpuSeconds); });
        const int threads = std::min(threadCount(), std::max(int(std::thread::hardware_concurrency()), 1));
        cpuRate *= 1 + kThreadEfficiency * (threads - 1);
        const Stopwatch clock;
        const double gpuRate = raysPerSecond(gpu, [&] { return clock.seconds(); });
        if (gpuRate >= cpuRate) return;
        refuse(ErrorKind::Device, "{} is slower: {:.1f} million rays a second in a trial, against {:.1f}", gpu.name(),
               gpuRate / 1e6, cpuRate / 1e6);
    });
}

}  // namespace kiln
