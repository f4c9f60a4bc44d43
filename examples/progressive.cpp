// Bakes a scene inside a running engine, on the engine's own Vulkan device or on the CPU. Ctrl-C cancels.
#include <csignal>

#include "kiln/bake/progressive_bake.hpp"
#include "kiln/gather/cpu/cpu_gatherer.hpp"
#include "kiln/gather/vulkan/vulkan_gatherer.hpp"
#include "kiln/io/gltf.hpp"
#include "toy_engine.hpp"

namespace {

volatile std::sig_atomic_t interrupted = 0;

void bakeWhileDrawing(const char* from, const char* to, int pageSize, bool onCpu) {
    const kiln::BakeSettings settings{.atlas = {.pageSize = pageSize}};
    kiln::BakeInput input = kiln::readForBaking(from, settings).value();
    if (!kiln::hasLight(input.scene)) input.scene.sky.radianceNits = kiln::vec3(1);

    ToyEngine engine;
    const auto gatherer = onCpu ? kiln::makeCpuGatherer() : kiln::makeVulkanGathererOn(engine.device()).value();
    kiln::ProgressiveBake bake(input.scene, settings, *gatherer);
    std::shared_ptr<const kiln::BakedLighting> shown;

    for (bool baking = true; baking; engine.endFrame()) {
        engine.beginFrame();
        if (interrupted) bake.cancel();
        baking = bake.step();
        for (const std::string& warning : bake.takeWarnings()) fmt::print("warning: {}\n", warning);
        if (bake.picture() == shown) continue;
        // An engine would upload shown->pages here, and the first time also the UVs in shown->layout.
        shown = bake.picture();
        fmt::print("{:3.0f}%  a better picture, after {}\n", 100 * bake.fraction(), bake.stage());
    }
    bake.status().value();
    kiln::writeBaked(to, input, *shown).value();

    const kiln::FrameStatistics frames = gatherer->statistics().frames;
    fmt::print("{}: {} frames, maxRaysPerFrame {} of {}, {} oversize chunks\n", gatherer->name(), frames.frames,
               frames.maxRaysPerFrame, frames.rayBudget, frames.oversizeChunks);
}

}  // namespace

int main(int argc, char** argv) {
    const bool onCpu = argc == 5 && std::string_view(argv[4]) == "cpu";
    if (argc != 4 && !onCpu) {
        std::fputs("usage: kiln-example-progressive SCENE OUT.glb PAGE_SIZE [cpu]\n", stderr);
        return 2;
    }
    std::signal(SIGINT, [](int) { interrupted = 1; });
    try {
        bakeWhileDrawing(argv[1], argv[2], std::atoi(argv[3]), onCpu);
    } catch (const std::exception& problem) {
        std::fprintf(stderr, "kiln-example-progressive: %s\n", problem.what());
        return 1;
    }
}
