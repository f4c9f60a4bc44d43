#include "inputs.hpp"

#include "kiln/io/images.hpp"
#include "kiln/scene/daylight.hpp"
#include "kiln/scene/sky.hpp"
#include "terminal.hpp"

namespace kiln::cli {

namespace {

Sky skyOf(const SkyOptions& options, Scene& scene) {
    Sky sky;
    if (const vec3* even = std::get_if<vec3>(&options.source)) {
        sky = {*even};
    } else if (!options.file().empty()) {
        sky = readSky(options.file()).value();
    } else {
        if (addSunIfNone(scene)) say("the scene has no sun for its daylight, so it gets one; --sun sets your own");
        sky = clearSkyFor(scene).value();
    }
    if (options.rotationDegrees) sky = turned(sky, *options.rotationDegrees).value();
    sky.radianceNits *= float(options.intensity.value_or(1));
    return sky;
}

}  // namespace

bool addLights(std::span<const Light> suns, const SkyOptions& sky, bool lit, Scene& scene) {
    scene.lights.insert(scene.lights.end(), suns.begin(), suns.end());
    if (sky.isGiven()) scene.sky = skyOf(sky, scene);
    if (lit || sky.isGiven() || !suns.empty()) return false;
    addDefaultDaylight(scene);
    say("the scene has no light, so it gets a default daylight; --sun and --sky set your own");
    return true;
}

BakeInput readInput(const BakeCommand& command, const std::function<void(const BakeInput&)>& afterRead) {
    BakeInput input = readForBaking(command.scene, command.settings, command.reading).value();
    input.otherSources = {command.sky.file(), command.settingsFile};
    std::erase(input.otherSources, std::filesystem::path());
    // No engine will add a mixed light's direct part.
    for (Light& light : input.scene.lights) {
        if (command.writing.unlit && light.mode == LightMode::Mixed) light.mode = LightMode::Baked;
    }
    if (afterRead) afterRead(input);
    sayWarnings(input.warnings);
    addLights(command.suns, command.sky, hasLight(input.scene), input.scene);
    return input;
}

}  // namespace kiln::cli
