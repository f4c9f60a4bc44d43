// Kiln beside its peers on one scene.
#include <CLI/CLI.hpp>

#include "kiln/core/parallel.hpp"
#include "parts.hpp"

namespace kiln::bench {
namespace {

namespace fs = std::filesystem;

// Memory comes first, since the system counts this process's peak so far in that of a program which it starts.
const std::vector<std::pair<std::string, void (*)(const Trial&)>> kParts{
    {"memory", compareMemory}, {"rates", compareRates}, {"error", compareErrors}, {"gpu", compareOnGpu}};

int run(int argc, char** argv) {
    const fs::path programs = fs::absolute(argv[0]).parent_path();
    Trial trial{.program = programs / "kiln", .folder = programs / "compare", .threads = threadCount()};
    Words chosen;
    CLI::App app("Measures Kiln beside Blender's Cycles, bare Embree and a GPU driver's ray tracing.");
    app.add_option("scene", trial.scene, "A glTF file. Default: the demo scene")->check(CLI::ExistingFile);
    app.footer("Flags after -- go to each kiln bake, such as --sun and --sky.");
    app.add_option("--only", chosen, "Some of the parts")->delimiter(',')->check(CLI::IsMember(kParts));
    app.add_option("--size", trial.size, "Of the page, for rates and error")->capture_default_str();
    app.add_option("--samples", trial.referenceSamples, "Of each unbiased bake that error is measured against")
        ->check(CLI::Range(16, 1 << 20))
        ->capture_default_str();
    app.add_option("--threads", trial.threads, "For every baker")->check(CLI::PositiveNumber);
    app.add_option("--folder", trial.folder, "Where the bakes and logs are left");
    char** divider = std::find(argv, argv + argc, std::string_view("--"));
    trial.flags.assign(std::min(divider + 1, argv + argc), argv + argc);
    CLI11_PARSE(app, int(divider - argv), argv);

    trial.folder = fs::absolute(trial.folder);
    makeFolder(trial.folder).value();
    if (trial.scene.empty()) {
        runProcess({programs / "kiln-demo-scene", trial.folder}, trial.folder / "demo.log");
        trial.scene = trial.folder / "cloister.glb";
        if (trial.flags.empty()) trial.flags = Words{"--sky", trial.folder / "dusk.exr"};
    }
    fmt::print("{}, on {} threads\n", trial.scene.filename().string(), trial.threads);
    if (!isOnPath("blender")) fmt::print("Blender is not on PATH, so Cycles is left out\n");
    for (const auto& [name, part] : kParts) {
        if (chosen.empty() || std::ranges::count(chosen, name) > 0)
            runOnThreads(trial.threads, [&, run = part] { run(trial); });
    }
    return 0;
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    try {
        return kiln::bench::run(argc, argv);
    } catch (const std::exception& problem) {
        std::fprintf(stderr, "kiln-bench-compare: %s\n", problem.what());
        return 1;
    }
}
