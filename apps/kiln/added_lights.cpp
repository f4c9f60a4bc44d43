#include "added_lights.hpp"

#include "kiln/io/file.hpp"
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

}  // namespace

bool addLights(std::span<const Light> suns, const std::optional<SkyChoice>& sky, bool lit, Scene& scene) {
    scene.lights.insert(scene.lights.end(), suns.begin(), suns.end());
    if (sky) scene.sky = loadSky(*sky);
    if (lit || sky || !suns.empty()) return false;
    // About pi lux on open ground, which engines show as the albedo itself at an exposure of 1.
    scene.lights.push_back({.name = "daylight",
                            .type = LightType::Sun,
                            .direction = glm::normalize(vec3(-0.4f, -1, -0.3f)),
                            .intensity = vec3(2.3f, 2.2f, 2.0f),
                            .radius = 0.5f});
    scene.sky.radianceNits = vec3(0.32f, 0.38f, 0.45f);
    say("the scene has no light, so it gets a default daylight; --sun and --sky set your own");
    return true;
}

}  // namespace kiln::cli
