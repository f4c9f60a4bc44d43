#include "bake_setup.hpp"
#include "kiln/bake/bake.hpp"
#include "kiln/bake/fallback_gatherer.hpp"
#include "kiln/bake/plan.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/gather/cpu/cpu_gatherer.hpp"
#include "kiln/io/export.hpp"
#include "memory_needs.hpp"
#include "report.hpp"
#include "spill.hpp"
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
        makeFolder(command.exportFolder).value();
        OutputFile::create(command.exportFolder / "lightmap_0.exr").value();
    }
    OutputFile::create(command.output).value();
    if (command.report.empty()) return;
    OutputFile::create(command.report).value();
    if (isSameFile(command.report, command.scene) || isSameFile(command.report, command.output)) {
        refuse("the report would overwrite '{}'", command.report.string());
    }
}

// Null if the bake fits as it is.
std::unique_ptr<Spill> keepWithinCap(const BakeCommand& command, const MemoryNeeds& needs) {
    const uint64_t cap = command.memoryBytes.value_or(UINT64_MAX);
    if (needs.leastBytes > cap) {
        refuse("this bake needs {} even in tiles, and --memory allows {}", formatBytes(needs.leastBytes),
               formatBytes(cap));
    }
    if (needs.bytes <= cap) return nullptr;
    say(fmt::format("baking in tiles, to keep within {}", formatBytes(cap)));
    return std::make_unique<Spill>(fs::absolute(command.output).parent_path(), cap);
}

std::unique_ptr<Gatherer> orTheCpu(std::unique_ptr<Gatherer> gpu, TerminalProgress& progress) {
    if (!gpu) return makeCpuGatherer();
    return withFallback(std::move(gpu), makeCpuGatherer(), [&progress](const Error& cause) {
        progress.warn(fmt::format("{}; finishing on the CPU", cause.message));
    });
}

void bakeAndWrite(const BakeCommand& command) {
    const Stopwatch total;
    StartingDevice device(command);
    const BakeInput input = readInput(command, [&] { checkOutputs(command); });
    const SceneSize size = estimateSize(input.scene, command.settings);
    std::unique_ptr<Gatherer> gpu = device.takeGpu(size);
    const std::unique_ptr<Spill> spill = keepWithinCap(command, memoryNeeds(input.scene, command, size, gpu.get()));
    TerminalProgress progress;
    std::unique_ptr<Gatherer> gatherer = orTheCpu(std::move(gpu), progress);
    RunFacts facts{.triangles = placedTriangles(input.scene), .loadSeconds = total.seconds()};
    say(fmt::format("baking {} triangles on {}", facts.triangles, gatherer->name()));

    const BakedLighting lighting = bake(input.scene, command.settings, *gatherer, progress).value();
    facts.device = gatherer->name();
    facts.gathering = gatherer->statistics();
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
    say(fmt::format("wrote {} in {}: {}, {} probes", command.output.string(), formatDuration(facts.totalSeconds),
                    describePages(layout.pageCount, layout.pageSize, layout.texelsPerMetre),
                    lighting.probes.cellCount()));
}

}  // namespace

void run(const BakeCommand& command) {
    runOnThreads(command.threads, [&] { bakeAndWrite(command); });
}

}  // namespace kiln::cli
