#include "bake_setup.hpp"
#include "kiln/bake/bake.hpp"
#include "kiln/bake/fallback_gatherer.hpp"
#include "kiln/bake/plan.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/gather/cpu/cpu_gatherer.hpp"
#include "kiln/io/container_writer.hpp"
#include "kiln/io/export.hpp"
#include "kiln/io/file.hpp"
#include "late_gatherer.hpp"
#include "memory_needs.hpp"
#include "report.hpp"
#include "spill.hpp"
#include "terminal.hpp"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

// Before the bake, so that an hour's work is not lost to a typing slip.
void checkOutputs(const BakeCommand& command, const BakeInput& input) {
    if (!command.exportFolder.empty()) {
        makeFolder(command.exportFolder).value();
        OutputFile::create(command.exportFolder / "lightmap_0.exr").value();
    }
    checkOutput(command.output, input).value();
    if (command.report.empty()) return;
    for (const fs::path& other : {command.scene, command.output, bufferFileOf(command.output)}) {
        if (isSameFile(command.report, other)) refuse("the report would overwrite '{}'", other.string());
    }
    checkOutput(command.report, input).value();
}

// Null if the bake fits as it is.
std::unique_ptr<Spill> keepWithinCap(uint64_t cap, const fs::path& output, const MemoryNeeds& needs) {
    if (needs.leastBytes > cap) {
        refuse("this bake needs {} even in tiles, and --memory allows {}", formatBytes(needs.leastBytes),
               formatBytes(cap));
    }
    if (needs.bytes <= cap) return nullptr;
    say(fmt::format("baking in tiles, to keep within {}", formatBytes(cap)));
    return std::make_unique<Spill>(fs::absolute(output).parent_path(), cap);
}

std::unique_ptr<Gatherer> orTheCpu(std::unique_ptr<Gatherer> gpu, Traversal traversal, TerminalProgress& progress) {
    if (!gpu) return makeCpuGatherer(traversal);
    return withFallback(std::move(gpu), makeCpuGatherer(traversal), [&progress](const Error& cause) {
        progress.warn(fmt::format("{}; finishing on the CPU", cause.message));
    });
}

void bakeAndWrite(const BakeCommand& command) {
    const Stopwatch total;
    StartingDevice device(command);
    const BakeInput input = readInput(command, [&](const BakeInput& read) { checkOutputs(command, read); });
    const SceneSize size = estimateSize(input.scene, command.settings);
    RunFacts facts{.triangles = placedTriangles(input.scene), .loadSeconds = total.seconds()};
    TerminalProgress progress;
    std::unique_ptr<Spill> spill;
    const auto choose = [&] {
        std::unique_ptr<Gatherer> gpu = device.takeGpu(size);
        if (command.memoryBytes)
            spill =
                keepWithinCap(*command.memoryBytes, command.output, memoryNeeds(input.scene, command, size, gpu.get()));
        if (gpu) checkDeviceFits(*gpu, size).value();
        std::unique_ptr<Gatherer> chosen = orTheCpu(std::move(gpu), command.traversal, progress);
        say(fmt::format("baking {} triangles on {}", facts.triangles, chosen->name()));
        return chosen;
    };
    const bool chooseNow = command.memoryBytes || command.device.kind == DeviceChoice::Kind::Cpu;
    std::unique_ptr<Gatherer> gatherer = chooseNow ? choose() : makeLateGatherer(choose);

    const BakedLighting lighting = bake(input.scene, command.settings, *gatherer, progress).value();
    facts.device = gatherer->name();
    facts.gathering = gatherer->statistics();
    // Closing a GPU takes a while. Under a cap, its memory is needed first.
    if (command.memoryBytes) gatherer.reset();
    const std::jthread closing([&gatherer] { gatherer.reset(); });

    const Stopwatch writing;
    progress.advance("writing", 0);
    writeBaked(command.output, input, lighting).value();
    if (!command.exportFolder.empty()) exportLighting(command.exportFolder, input.scene, lighting).value();
    facts.writeSeconds = writing.seconds();
    facts.totalSeconds = total.seconds();
    if (!command.report.empty()) writeFile(command.report, bytesOf(formatReport(facts, lighting))).value();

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
