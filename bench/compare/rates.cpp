#include "bare_embree.hpp"
#include "cycles.hpp"
#include "kiln/bake/flatten.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/gpu/device_info.hpp"
#include "parts.hpp"

namespace kiln::bench {
namespace {

constexpr uint32_t kBounces = 4;

std::string unbiased(uint32_t samples) {
    return fmt::format("--reference --bounces {} --samples {} --probe-spacing 0", kBounces, samples);
}

void printBareEmbree(const Scene& scene, int threads) {
    const TraceScene flat = std::move(*flattenWhole(scene));
    const auto sun = std::ranges::find(scene.lights, LightType::Sun, &Light::type);
    const vec3 towardsSun = sun != scene.lights.end() ? -sun->direction : vec3(0, 1, 0);
    for (const bool watertight : {false, true}) {
        double rate = 0;
        runOnThreads(threads, [&] { rate = measureBareEmbree(flat, towardsSun, threads << 21, kBounces, watertight); });
        fmt::print("{:<44}{:>12}{:12.2f}\n", watertight ? "Bare Embree, watertight" : "Bare Embree", "", rate / 1e6);
    }
}

}  // namespace

void compareRates(const Trial& trial) {
    const uint32_t samples = 32 * trial.threads;
    fmt::print("\n{:<44}{:>12}{:>12}\n", fmt::format("Millions a second, at {} bounces", kBounces), "paths", "rays");
    const auto measure = [&](const char* name, const std::string& traversal) {
        KilnBake bake =
            trial.bake("rate", trial.size, "--device cpu " + unbiased(samples) + " --traversal " + traversal);
        fmt::print("{:<44}{:12.2f}{:12.2f}\n", name, bake.texels * samples / bake.traceSeconds / 1e6,
                   bake.rays / bake.traceSeconds / 1e6);
        return bake;
    };
    measure("Kiln --reference --traversal vendor", "vendor");
    const KilnBake kiln = measure("Kiln --reference", "auto");
    const double paths = kiln.texels * samples / kiln.traceSeconds;
    printBareEmbree(kiln.read().scene, trial.threads);
    if (!isOnPath("blender")) return;

    // The difference between two bakes leaves out the time that Cycles takes to get ready.
    const CyclesRun cycles = bakeWithCycles(trial, kiln, {{{1, kBounces}, {1 + samples, kBounces}}});
    const double seconds = cycles.bakes[1].seconds - cycles.bakes[0].seconds;
    const auto texels = double(std::ranges::count(cycles.covered.pixels, 1));
    fmt::print("{:<44}{:12.2f}\n", "Cycles", texels * samples / seconds / 1e6);
    fmt::print("Kiln's rate is {:.2f} times Cycles'. It gathers at {:.0f} texels and Cycles at {:.0f}\n",
               paths * seconds / (texels * samples), kiln.texels, texels);
}

void compareOnGpu(const Trial& trial) {
    Result<std::vector<gpu::DeviceInfo>> listed = gpu::listDevices();
    const std::vector<gpu::DeviceInfo> devices = listed ? listed.value() : std::vector<gpu::DeviceInfo>();
    for (size_t i = 0; i < devices.size(); ++i) {
        if (devices[i].kind == gpu::DeviceKind::Software || !devices[i].problem.empty()) continue;
        const std::string device = fmt::format("--device gpu:{} ", i);
        fmt::print("\n{}, {}\n", devices[i].name, devices[i].driver);
        for (int run = 0; run < 3; ++run) {
            const ProcessCost cost = trial.bake("gpu-whole", 2048, device).cost;
            fmt::print("A default bake at 2048² takes {:.2f} s and peaks at {:.0f} MB\n", cost.seconds,
                       cost.peakBytes / 1e6);
        }
        const auto printRate = [&](const std::string& traversal) {
            const KilnBake bake =
                trial.bake("gpu-rate", 1024, fmt::format("{}{} --traversal {}", device, unbiased(1024), traversal));
            fmt::print("--traversal {} traces {:.2f} billion rays a second at {} bounces\n", traversal,
                       bake.rays / bake.traceSeconds / 1e9, kBounces);
        };
        printRate("builtin");
        if (devices[i].rayTracing != gpu::RayTracing::None) printRate("vendor");
    }
}

}  // namespace kiln::bench
