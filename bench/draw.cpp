// The sort of blended instances beside std::stable_sort and, given a file, what each pass takes at 1920x1080.
#include <numeric>

#include "allocations.hpp"
#include "kiln/core/stopwatch.hpp"
#include "kiln/draw/order.hpp"
#include "kiln/io/gltf.hpp"
#include "kiln/kernel/random.h"
#include "kiln/render/renderer.hpp"
#include "toy_engine.hpp"

namespace kiln {
namespace {

double medianOf(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

void measureSort() {
    constexpr uint32_t kInstances = 100'000;
    const vec3 camera(3, 1, 2);
    std::vector<DepthItem> items;
    const auto scattered = [](uint32_t i) { return float(kernel::mixBits(i)) * 0x1p-25f; };
    for (uint32_t i = 0; i < kInstances; ++i)
        items.push_back({{scattered(3 * i), scattered(3 * i + 1), scattered(3 * i + 2)}, i});
    const auto squared = [&](const DepthItem& item) {
        return glm::dot(item.position - camera, item.position - camera);
    };
    DepthSorter sorter;
    std::vector<double> own, standard;
    for (int round = 0; round < 21; ++round) {
        std::vector<DepthItem> sorted = items;
        Stopwatch clock;
        std::stable_sort(sorted.begin(), sorted.end(),
                         [&](const DepthItem& a, const DepthItem& b) { return squared(a) > squared(b); });
        standard.push_back(1000 * clock.lap());
        const std::span<const uint32_t> order = sorter.backToFront(items, camera);
        own.push_back(1000 * clock.lap());
        if (!std::ranges::equal(order, sorted, {}, {}, &DepthItem::key)) refuse("the two orders differ");
    }
    fmt::print("Sorting {} instances: {:.2f} ms, and {:.2f} with std::stable_sort, which is {:.1f} times\n", kInstances,
               medianOf(own), medianOf(standard), medianOf(standard) / medianOf(own));
}

// `change` is called before each frame, with its number.
void measureFrames(const char* name, ToyEngine& engine, Renderer& renderer, const Model& model, Frame& frame,
                   const std::function<void(int)>& change) {
    constexpr int kWarmUp = 20, kFrames = 40;
    constexpr std::array kPasses{&PassTimes::uploads, &PassTimes::shadows, &PassTimes::reflections,
                                 &PassTimes::mirror,  &PassTimes::colour,  &PassTimes::resolve};
    std::array<std::vector<double>, kPasses.size() + 1> times;
    uint64_t allocations = 0;
    for (int i = -kWarmUp; i < kFrames; ++i) {
        change(i);
        VkCommandBuffer commands = engine.beginFrame();
        const uint64_t before = allocationsSoFar();
        const Stopwatch clock;
        renderer.record(commands, frame, [&](CasterSink& sink) { model.enumerate(sink); }).value();
        const double seconds = clock.seconds();
        if (i >= 0) allocations += allocationsSoFar() - before;
        engine.endFrame();
        for (size_t pass = 0; i >= 0 && pass < times.size(); ++pass)
            times[pass].push_back(pass < kPasses.size() ? renderer.passTimes().*kPasses[pass] : 1000 * seconds);
    }
    fmt::print("{:<20}", name);
    for (const std::vector<double>& each : times) fmt::print("{:12.2f}", medianOf(each));
    fmt::print("{:12}{:12}\n", renderer.counts().draws, allocations);
}

// From near one end of the scene's long axis, at eye height.
void measurePasses(const char* path) {
    DrawInput input = readForDrawing(path).value();
    Scene& scene = input.model.scene;
    const Bounds<dvec3> bounds = bakedBounds(scene);
    const dvec3 middle(bounds.centre().x, bounds.low.y + 0.22 * bounds.size().y, bounds.centre().z);
    Frame frame{.size = {1920, 1080}, .lights = scene.lights, .sky = scene.sky};
    const auto walk = [&](int i) {
        frame.camera.lookAt(middle - dvec3(0.3 * bounds.size().x - 0.02 * i, 0, 0), middle);
    };

    ToyEngine engine;
    const auto renderer = Renderer::createOn(engine.device(), {.timesPasses = true}).value();
    fmt::print("{}, median milliseconds\n{:<20}", renderer->deviceName(), "");
    for (const char* column :
         {"uploads", "shadows", "reflections", "mirror", "colour", "resolve", "CPU", "draws", "allocations"})
        fmt::print("{:>12}", column);
    fmt::print("\n");
    renderer->setLighting(scene, input.lighting);
    if (input.lighting) measureFrames("Baked", engine, *renderer, input.model, frame, walk);
    renderer->setLighting(scene, nullptr);
    measureFrames("Live", engine, *renderer, input.model, frame, walk);
    measureFrames("Live, lights moving", engine, *renderer, input.model, frame, [&](int i) {
        walk(i);
        for (Light& light : scene.lights) {
            light.direction = glm::normalize(light.direction + vec3(0.001f, 0, 0));
            light.position.x += 0.001;
        }
    });
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) {
    try {
        kiln::measureSort();
        if (argc > 1) kiln::measurePasses(argv[1]);
    } catch (const std::exception& problem) {
        std::fprintf(stderr, "kiln-bench-draw: %s\n", problem.what());
        return 1;
    }
}
