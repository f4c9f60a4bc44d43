#include <future>

#include "commands.hpp"
#include "kiln/bake/bake.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/gather/cpu/cpu_gatherer.hpp"
#include "kiln/gather/vulkan/vulkan_gatherer.hpp"
#include "kiln/io/export.hpp"
#include "kiln/io/gltf.hpp"
#include "kiln/io/hdr_codecs.hpp"
#include "report.hpp"
#include "terminal.hpp"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

bool isSameFile(const fs::path& a, const fs::path& b) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(a, ignored), ignored) ==
           fs::weakly_canonical(fs::absolute(b, ignored), ignored);
}

// Before the bake, so that an hour's work is not lost to a typing slip.
void checkOutputs(const BakeCommand& command) {
    if (!command.exportFolder.empty()) {
        std::error_code error;
        fs::create_directories(command.exportFolder, error);
        if (error) refuse("cannot make the folder '{}': {}", command.exportFolder.string(), error.message());
        OutputFile::create(command.exportFolder / "lightmap_0.exr").value();
    }
    OutputFile::create(command.output).value();
    if (command.report.empty()) return;
    OutputFile::create(command.report).value();
    if (isSameFile(command.report, command.scene) || isSameFile(command.report, command.output)) {
        refuse("the report would overwrite '{}'", command.report.string());
    }
}

Sky loadSky(const SkyChoice& choice) {
    if (const vec3* radiance = std::get_if<vec3>(&choice)) return {*radiance};
    const auto& path = std::get<fs::path>(choice);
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

// A driver takes up to a second to start, which is time enough to read the scene.
std::future<Result<std::unique_ptr<Gatherer>>> startDevice(const DeviceChoice& choice) {
    return std::async(std::launch::async, [choice]() -> Result<std::unique_ptr<Gatherer>> {
        if (choice.kind == DeviceChoice::Kind::Cpu) return makeCpuGatherer();
        return makeVulkanGatherer({{.index = choice.index, .allowSoftware = choice.kind == DeviceChoice::Kind::Gpu}});
    });
}

std::unique_ptr<Gatherer> orFallBack(Result<std::unique_ptr<Gatherer>> started, const DeviceChoice& choice) {
    if (started) return std::move(started).value();
    if (choice.kind != DeviceChoice::Kind::Auto) refuse("cannot bake on a GPU: {}", started.error().message);
    say(fmt::format("baking on the CPU, because {}", started.error().message));
    return makeCpuGatherer();
}

void bakeAndWrite(const BakeCommand& command) {
    const Stopwatch total;
    auto device = startDevice(command.device);
    BakeInput input = readForBaking(command.scene, command.settings, command.tags).value();
    checkOutputs(command);
    for (const std::string& pattern : input.unmatchedPatterns)
        say(fmt::format("warning: no node or light is named '{}'", pattern));
    addLights(command, input.scene);
    std::unique_ptr<Gatherer> gatherer = orFallBack(device.get(), command.device);
    RunFacts facts{gatherer->name(), placedTriangles(input.scene), total.seconds()};
    say(fmt::format("baking {} triangles on {}", facts.triangles, facts.device));

    TerminalProgress progress;
    const BakedLighting lighting = bake(input.scene, command.settings, *gatherer, progress).value();
    gatherer.reset();

    const Stopwatch writing;
    progress.advance("writing", 0);
    writeBaked(command.output, input, lighting).value();
    if (!command.exportFolder.empty()) exportLighting(command.exportFolder, input.scene, lighting).value();
    facts.writeSeconds = writing.seconds();
    facts.totalSeconds = total.seconds();
    if (!command.report.empty()) writeFile(command.report, bytesOf(formatReport(facts, lighting))).value();

    progress.clearBar();
    const LightmapLayout& layout = lighting.layout;
    say(fmt::format("wrote {} in {}: {} page{} of {}x{}, {:.3g} texels a metre", command.output.string(),
                    formatDuration(facts.totalSeconds), layout.pageCount, layout.pageCount == 1 ? "" : "s",
                    layout.pageSize, layout.pageSize, layout.texelsPerMetre));
}

}  // namespace

void run(const BakeCommand& command) {
    runOnThreads(command.threads, [&] { bakeAndWrite(command); });
}

}  // namespace kiln::cli
