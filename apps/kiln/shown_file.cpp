#include "shown_file.hpp"

#include <set>

#include <fmt/format.h>

#include "inputs.hpp"
#include "kiln/kernel/baked_light.h"
#include "kiln/scene/transform.hpp"
#include "reflection_markers.hpp"
#include "terminal.hpp"
#include "values.hpp"

namespace kiln::cli {
namespace {

// A unit sphere, made from an octahedral grid.
Mesh ballMesh() {
    constexpr uint32_t kSide = 9;
    Mesh ball{"probe"};
    for (uint32_t i = 0; i < kSide * kSide; ++i) {
        const glm::uvec2 cell(i % kSide, i / kSide);
        ball.positions.push_back(kernel::fromOctahedron(vec2(cell) * (2.0f / (kSide - 1)) - 1.0f));
        if (cell.x + 1 == kSide || cell.y + 1 == kSide) continue;
        const uint32_t a = i, b = i + 1, c = i + kSide + 1, d = i + kSide;
        const bool acrossFold = (cell.x < kSide / 2) == (cell.y < kSide / 2);
        ball.indices.insert(ball.indices.end(), {a, b, acrossFold ? d : c, acrossFold ? b : a, c, d});
    }
    ball.normals = ball.positions;
    return ball;
}

size_t findCamera(const Model& model, const std::string& name) {
    std::vector<std::string> names;
    for (const Camera& camera : model.cameras) {
        if (camera.name == name) return names.size();
        names.push_back("'" + camera.name + "'");
    }
    refuse("there is no camera '{}': the file has {}", name,
           names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", ")));
}

}  // namespace

ShownFile::ShownFile(const ViewOptions& options)
    : frame{.size = options.size,
            .wind = {options.wind, 0.6f},
            .exposure = options.exposure.value_or(1),
            .toneMap = options.toneMap,
            .shading = options.shading},
      markers(options.markers),
      autoExposure_(!options.exposure),
      ball_{.mesh = std::make_shared<const Mesh>(ballMesh()), .still = false, .casts = false} {
    DrawInput input = readForDrawing(options.file, options.reading).value();
    ledger.readsGltf(options.file, input.sourceFiles, "the scene");
    ledger.reads(options.sky.file(), "the sky");
    sayWarnings(input.warnings);
    model = std::move(input.model);
    lighting_ = std::move(input.lighting);
    if (!lighting_) {
        // Emitters light nothing until they are baked.
        hasDefaultDaylight = addLights(options.suns, options.sky,
                                       !model.scene.lights.empty() || !model.scene.fires.empty(), model.scene);
    } else if (options.sky.isGiven()) {
        refuse("{} is baked, so its sky is fixed; bake it again with another", options.file.string());
    } else {
        for (const Light& sun : options.suns) model.scene.lights.emplace_back(sun).mode = LightMode::Live;
    }
    if (markers == Markers::Probes && (!lighting_ || lighting_->probes.empty()))
        say("warning: the file has no probes to show");
    if (markers == Markers::Reflections && (!lighting_ || lighting_->reflections.probes.empty()))
        say("warning: the file has no reflection probes to show");
    bounds_ = boundsOf(model.scene, std::mem_fn(&Instance::drawn));
    if (bounds_.empty()) bounds_ = {dvec3(-1), dvec3(1)};
    listGroups(options.groups);
    chooseCamera(options);
    setTime(options.seconds);
}

void ShownFile::attach(Renderer& renderer) {
    relight(renderer, lighting_);
    if (autoExposure_) frame.exposure = meterExposure(renderer, frame, enumeration()).value();
    markReflections();
}

void ShownFile::markReflections() {
    boxes_ = lighting_ ? markersOf(lighting_->reflections, ball_.mesh, bounds_, frame.exposure) : std::vector<Caster>();
}

void ShownFile::relight(Renderer& renderer, std::shared_ptr<const BakedLighting> lighting) {
    lighting_ = std::move(lighting);
    renderer.setLighting(model.scene, lighting_);
    markReflections();
    balls_.clear();
    if (!lighting_) return;
    const ProbeGrid& grid = lighting_->probes;
    ball_.worldFromMesh[3] = dvec4(grid.corner, 1);
    for (size_t i = 0; i < grid.probes.size(); ++i) {
        if (grid.probes[i].valid)
            balls_.push_back(
                {composeTransform(grid.positionOf(i) - grid.corner, {0, 0, 0, 1}, dvec3(0.07 * grid.spacingOf(i)))});
    }
}

void ShownFile::setTime(double seconds) {
    model.pose(frame.wind.timeSeconds = seconds);
    if (camera) frame.camera.worldFromCamera = model.cameras[*camera].worldFromCamera;
    frame.lights = model.scene.lights;
    frame.sky = model.scene.sky;
    frame.fires = model.scene.fires;
}

void ShownFile::listGroups(std::span<const GroupWeight> given) {
    const Scene& scene = model.scene;
    std::set<std::string> names;
    if (lighting_) names.insert(lighting_->groups.begin(), lighting_->groups.end());
    if (!scene.fires.empty()) names.emplace(kFireGroup);
    for (const Light& light : scene.lights) names.insert(light.group);
    for (const Instance& instance : scene.instances) {
        if (instance.glows()) names.insert(instance.material->group);
    }
    names.erase("");
    checkGroups(given, std::vector(names.begin(), names.end()));
    for (const std::string& name : names) groups.push_back({name, weightOf(given, name)});
    frame.groups = groups;
}

void ShownFile::chooseCamera(const ViewOptions& options) {
    const double radius = std::max(glm::length(bounds_.size()) / 2, 1e-6);
    if (options.camera) camera = findCamera(model, *options.camera);
    if (!camera && !options.eye && !options.target && !model.cameras.empty()) camera = 0;
    frame.camera = camera ? model.cameras[*camera] : Camera{.nearMetres = float(std::min(radius / 1000, 0.01))};
    if (options.fovDegrees)
        std::tie(frame.camera.fovRadians, frame.camera.orthographicHeight) =
            std::pair(glm::radians(*options.fovDegrees), 0);
    if (camera) {
        target = frame.camera.eye() - dvec3(frame.camera.axis(2)) * (radius / 2);
        return;
    }
    const double narrowest =
        std::atan(std::tan(frame.camera.fovRadians / 2) * std::min(double(options.size.x) / options.size.y, 1.0));
    target = options.target.value_or(bounds_.centre());
    frame.camera.lookAt(
        options.eye.value_or(target + glm::normalize(dvec3(0.6, 0.9, 1.5)) * (radius / std::sin(narrowest))), target);
}

void refuseWithoutVulkan(const Error& cause) {
    refuse(
        "cannot draw: {}. Install your GPU's Vulkan driver or, to draw on the CPU, Mesa's (on Debian: apt install "
        "mesa-vulkan-drivers)",
        cause.message);
}

}  // namespace kiln::cli
