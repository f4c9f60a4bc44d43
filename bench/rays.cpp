// Rays a second for `--reference --bounces 4` at 1024², under a sun and a sky: on the CPU beside bare Embree, and on a
// GPU if there is a real one.
#include "bare_embree.hpp"
#include "kiln/bake/bake.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/gather/cpu/cpu_gatherer.hpp"
#include "kiln/gather/vulkan/vulkan_gatherer.hpp"
#include "kiln/io/gltf.hpp"

namespace kiln {
namespace {

constexpr uint32_t kBounces = 4;

double measureKiln(const Scene& scene, Gatherer& gatherer, uint32_t samples) {
    Progress silent;
    const BakeSettings settings{.atlas = {.pageSize = 1024},
                                .samples = samples,
                                .bounces = kBounces,
                                .reference = true,
                                .probeSpacingMetres = 0};
    const BakeStatistics statistics = bake(scene, settings, gatherer, silent).value().statistics;
    const double rate = double(statistics.rays) / statistics.traceSeconds;
    fmt::print("{:<40} {:8.1f} million rays/s  ({} samples, {:.0f} million rays, {:.2f} s)\n", gatherer.name(),
               rate / 1e6, samples, double(statistics.rays) / 1e6, statistics.traceSeconds);
    return rate;
}

void run(const char* path) {
    const vec3 towardsSun = glm::normalize(vec3(-0.2f, 1, -0.25f));
    Scene scene = readForBaking(path, {}).value().scene;
    scene.lights.push_back({.type = LightType::Sun, .direction = -towardsSun, .intensity = vec3(10)});
    scene.sky.radianceNits = vec3(1);
    const auto threads = uint32_t(threadCount());

    TextureCache textures;
    Progress silent;
    const TraceScene flat = flattenScene(scene, textures, silent);
    const auto measureBare = [&](const char* name, bool watertight) {
        const double rate = measureBareEmbree(flat, towardsSun, threads << 21, kBounces, watertight);
        fmt::print("{:<40} {:8.1f} million rays/s\n", name, rate / 1e6);
        return rate;
    };
    measureBare("Bare Embree, watertight", true);
    const double bare = measureBare("Bare Embree", false);
    const double cpu = measureKiln(scene, *makeCpuGatherer(), 8 * threads);
    fmt::print("{:<40} {:8.2f}\n", "CPU over bare Embree", cpu / bare);

    auto gpu = makeVulkanGatherer({.allowSoftware = false});
    if (!gpu) return fmt::print("No GPU: {}\n", gpu.error().message);
    measureKiln(scene, *gpu.value(), 1024);
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) {
    if (argc != 2) {
        std::fputs("usage: kiln-bench-rays SCENE\n", stderr);
        return 2;
    }
    try {
        kiln::run(argv[1]);
    } catch (const std::exception& problem) {
        std::fprintf(stderr, "kiln-bench-rays: %s\n", problem.what());
        return 1;
    }
}
