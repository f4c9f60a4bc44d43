// What each command is asked to do, and the function that does it. They throw a Failure.
#pragma once

#include <filesystem>
#include <variant>

#include "kiln/baked/settings.hpp"
#include "kiln/io/tag_rule.hpp"
#include "kiln/scene/light.hpp"

namespace kiln::cli {

struct DeviceChoice {
    enum class Kind { Auto, Cpu, Gpu };
    Kind kind = Kind::Auto;
    std::optional<size_t> index;
};

/// A uniform radiance, or a picture's file.
using SkyChoice = std::variant<vec3, std::filesystem::path>;

struct BakeCommand {
    std::filesystem::path scene, output, exportFolder, report;
    BakeSettings settings;
    DeviceChoice device;
    int threads = 0;
    std::optional<uint64_t> memoryBytes;
    std::vector<Light> suns;
    std::optional<SkyChoice> sky;
    std::vector<TagRule> tags;
};

struct PlanCommand {
    BakeCommand bake;
};

struct SampleCommand {
    std::filesystem::path file;
    dvec3 position = dvec3(0);
    vec3 normal = vec3(0);
    bool probes = false;
};

struct InspectCommand {
    std::filesystem::path file;
};

struct DevicesCommand {};

void run(const BakeCommand& command);
void run(const PlanCommand& command);
void run(const SampleCommand& command);
void run(const InspectCommand& command);
void run(const DevicesCommand& command);

}  // namespace kiln::cli
