#include "bake_setup.hpp"

#include "kiln/bake/plan.hpp"
#include "kiln/gather/vulkan/vulkan_gatherer.hpp"
#include "kiln/io/hdr_codecs.hpp"
#include "terminal.hpp"

namespace kiln::cli {
namespace {

Sky loadSky(const SkyChoice& choice) {
    if (const vec3* radiance = std::get_if<vec3>(&choice)) return {*radiance};
    const auto& path = std::get<std::filesystem::path>(choice);
    Result<Image<vec3>> picture = decodeHdrImage(readFile(path).value());
    if (!picture) refuse("{}: {}", path.string(), picture.error().message);
    return {vec3(1), std::make_shared<const Image<vec3>>(std::move(picture).value())};
}

void addLights(const BakeCommand& command, Scene& scene) {
    scene.lights.insert(scene.lights.end(), command.suns.begin(), command.suns.end());
    if (command.sky) scene.sky = loadSky(*command.sky);
    if (command.sky || hasLight(scene)) return;
    // About pi lux on open ground, which engines show as the albedo itself at an exposure of 1.
    scene.lights.push_back({.name = "daylight",
                            .type = LightType::Sun,
                            .direction = glm::normalize(vec3(-0.4f, -1, -0.3f)),
                            .intensity = vec3(2.3f, 2.2f, 2.0f),
                            .radius = 0.5f});
    scene.sky.radianceNits = vec3(0.32f, 0.38f, 0.45f);
    say("the scene has no light, so it gets a default daylight; --sun and --sky set your own");
}

}  // namespace

BakeInput readInput(const BakeCommand& command, const std::function<void()>& onceRead) {
    BakeInput input = readForBaking(command.scene, command.settings, command.tags).value();
    onceRead();
    for (const std::string& pattern : input.unmatchedPatterns)
        say(fmt::format("warning: no node or light is named '{}'", pattern));
    addLights(command, input.scene);
    return input;
}

StartingDevice::StartingDevice(const BakeCommand& command) : choice_(command.device) {
    if (choice_.kind == DeviceChoice::Kind::Cpu) return;
    started_ = std::async(std::launch::async, [choice = choice_, cap = command.memoryBytes] {
        return makeVulkanGatherer({.index = choice.index, .allowSoftware = choice.kind == DeviceChoice::Kind::Gpu},
                                  {.memoryBytes = cap});
    });
}

std::unique_ptr<Gatherer> StartingDevice::takeGpu(const SceneSize& size) {
    if (!started_.valid()) return nullptr;
    Result<std::unique_ptr<Gatherer>> gpu = started_.get();
    if (choice_.kind == DeviceChoice::Kind::Gpu) {
        if (!gpu) refuse("cannot bake on a GPU: {}", gpu.error().message);
        return std::move(gpu).value();
    }
    const Status usable = gpu ? checkDeviceFits(*gpu.value(), size) : gpu.error();
    if (usable) return std::move(gpu).value();
    say(fmt::format("baking on the CPU, because {}", usable.error().message));
    return nullptr;
}

}  // namespace kiln::cli
