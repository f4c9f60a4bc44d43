// What a default bake at 1024², under a sun and a sky, costs the engine that hosts it: time a frame, and device memory.
#include "kiln/bake/progressive_bake.hpp"
#include "kiln/core/bytes.hpp"
#include "kiln/core/stopwatch.hpp"
#include "kiln/gather/vulkan/vulkan_gatherer.hpp"
#include "kiln/io/gltf.hpp"
#include "toy_engine.hpp"

namespace kiln {
namespace {

void printSpread(const char* what, std::vector<double> milliseconds) {
    std::sort(milliseconds.begin(), milliseconds.end());
    const auto at = [&](size_t percent) { return milliseconds[(milliseconds.size() - 1) * percent / 100]; };
    fmt::print("{:<22} median {:.2f} ms, 99th percentile {:.2f}, longest {:.2f}\n", what, at(50), at(99), at(100));
}

void run(const char* path) {
    Scene scene = readForBaking(path, {}).value().scene;
    scene.lights.push_back(
        {.type = LightType::Sun, .direction = glm::normalize(vec3(0.2f, -1, 0.25f)), .intensity = vec3(10)});
    scene.sky.radianceNits = vec3(1);

    ToyEngine engine;
    const auto gatherer = makeVulkanGathererOn(engine.device()).value();
    const Stopwatch whole;
    ProgressiveBake bake(scene, {.atlas = {.pageSize = 1024}}, *gatherer);
    std::vector<double> onGpu, inStep;
    for (bool baking = true; baking;) {
        engine.beginFrame();
        const Stopwatch clock;
        baking = bake.step();
        inStep.push_back(1000 * clock.seconds());
        onGpu.push_back(engine.endFrame());
    }
    bake.status().value();

    const GatherStatistics statistics = gatherer->statistics();
    fmt::print("{}: {:.1f} s at 60 frames a second. {} of {} frames had work, at most {} rays of {}\n",
               gatherer->name(), whole.seconds(), statistics.frames.frames, onGpu.size(),
               statistics.frames.maxRaysPerFrame, statistics.frames.rayBudget);
    // Idle frames would flatter the median.
    std::sort(onGpu.rbegin(), onGpu.rend());
    onGpu.resize(std::min<size_t>(onGpu.size(), statistics.frames.frames));
    printSpread("GPU time a frame", onGpu);
    printSpread("CPU time in step()", inStep);
    fmt::print("{:<22} {:.0f} bytes a texel, {:.0f} a triangle, {} in all\n", "Device memory",
               double(statistics.texelBytes) / double(bake.picture()->statistics.texels),
               double(statistics.triangleBytes) / double(placedTriangles(scene)), formatBytes(statistics.deviceBytes));
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) {
    if (argc != 2) {
        std::fputs("usage: kiln-bench-frames SCENE\n", stderr);
        return 2;
    }
    try {
        kiln::run(argv[1]);
    } catch (const std::exception& problem) {
        std::fprintf(stderr, "kiln-bench-frames: %s\n", problem.what());
        return 1;
    }
}
