// Each command's options, and the function that runs it. They throw a Failure.
#pragma once

#include <filesystem>
#include <variant>

#include "kiln/bake/stages.hpp"
#include "kiln/render/frame.hpp"
#include "kiln/session/session.hpp"

namespace kiln::cli {

/// What --sky and the flags that change it say.
struct SkyOptions {
    struct Daylight {};
    using Source = std::variant<std::monostate, vec3, Daylight, std::filesystem::path>;

    Source source;
    std::optional<double> rotationDegrees, intensity;

    bool isGiven() const { return source.index() != 0; }

    /// Empty unless the sky is a picture.
    std::filesystem::path file() const {
        const auto* path = std::get_if<std::filesystem::path>(&source);
        return path ? *path : std::filesystem::path();
    }
};

struct BakeCommand {
    std::filesystem::path scene, output, exportFolder, report;
    std::filesystem::path from;   ///< An earlier bake.
    std::filesystem::path draft;  ///< Where the light so far is written, now and then.
    bool watch = false, events = false, noResume = false;
    BakeSettings settings;
    MachineOptions machine{.capsProcess = true};
    std::vector<Light> suns;
    SkyOptions sky;
    ReadOptions reading;
    WriteOptions writing;
    std::filesystem::path settingsFile;
    std::function<BakeCommand()> reread;  ///< Applies the same flags to the settings file's current contents.
};

struct PlanCommand {
    BakeCommand bake;
};

/// One step of a bake that is spread over machines. In all but the first, the bake's scene is the job's folder.
struct JobCommand {
    JobStep step;
    BakeCommand bake;
    uint32_t shardCount = 1, shard = 0;
};

/// What is drawn over the scene, to show where probes are.
enum class Markers { None, Probes, Reflections };

/// What `render` and `view` have in common.
struct ViewOptions {
    std::filesystem::path file;
    ReadOptions reading;
    std::optional<std::string> camera;
    std::optional<dvec3> eye, target;
    std::optional<float> fovDegrees, exposure;
    ivec2 size = ivec2(1280, 720);
    double seconds = 0;
    ToneMap toneMap = ToneMap::Neutral;
    Shading shading = Shading::Scene;
    Markers markers = Markers::None;
    vec3 wind = vec3(2, 0, 1);
    std::vector<Light> suns;
    SkyOptions sky;
    std::optional<size_t> gpu;
    std::vector<GroupWeight> groups;
};

/// The views of --show, by number: each Shading, and then each kind of marker.
inline std::pair<Shading, Markers> viewOfNumber(size_t number) {
    constexpr size_t kShadings = namesOf(Shading()).size();
    if (number < kShadings) return {Shading(number), Markers::None};
    return number == kShadings ? std::pair(Shading::Light, Markers::Probes)
                               : std::pair(Shading::Scene, Markers::Reflections);
}

struct RenderCommand {
    ViewOptions options;
    std::filesystem::path output;
    std::optional<uint32_t> frames;
    double framesPerSecond = 30;
};

struct ViewCommand {
    ViewOptions options;
    std::filesystem::path output;  ///< Where a bake is saved.
    bool showsPanel = true;
};

struct SampleCommand {
    std::filesystem::path file;
    dvec3 position = dvec3(0);
    vec3 normal = vec3(0);
    bool probes = false;
    ReadOptions reading;
    std::vector<GroupWeight> groups;
};

struct GlitterCommand {
    std::filesystem::path folder;
    Glitter glitter;
    uint32_t keepPeaks = 0;
};

struct InspectCommand {
    std::filesystem::path file;
    ReadOptions reading;
};

struct PreviewCommand {
    std::filesystem::path file;
    ReadOptions reading;
    std::filesystem::path folder;  ///< If given, a static site is written there, and nothing is served.
    std::optional<uint16_t> port;  ///< 0 is any that is free.
};

struct DevicesCommand {};

void run(const BakeCommand& command);
void run(const PlanCommand& command);
void run(const JobCommand& command);
void run(const RenderCommand& command);
void run(const ViewCommand& command);
void run(const PreviewCommand& command);
void run(const SampleCommand& command);
void run(const GlitterCommand& command);
void run(const InspectCommand& command);
void run(const DevicesCommand& command);

}  // namespace kiln::cli
