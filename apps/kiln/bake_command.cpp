#include <future>

#include "events.hpp"
#include "file_watch.hpp"
#include "inputs.hpp"
#include "kiln/core/file.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/io/gltf_steps.hpp"
#include "kiln/session/memory_needs.hpp"
#include "outputs.hpp"
#include "terminal.hpp"

namespace kiln::cli {
namespace {

namespace fs = std::filesystem;

// Returns nothing without --from, or on the first run of a command that bakes from its own output.
std::optional<GltfContents> readEarlierBake(const BakeCommand& command, FileLedger& ledger) {
    std::error_code ignored;
    if (command.from.empty() || (isSameFile(command.from, command.output) && !fs::exists(command.from, ignored)))
        return std::nullopt;
    const GltfDocument document = openDocument(command.from, command.reading);
    ledger.readsGltf(command.from, document.sourceFiles, "the earlier bake");
    return aboutFile(command.from, [&] {
        GltfContents old = contentsOf(document);
        if (!old.lighting) refuse("it is not baked, so there is nothing to bake from");
        return old;
    });
}

// Makes and writes --draft, for at most a fifth of the time.
PictureListener draftWriter(const BakeCommand& command, const BakeInput& input) {
    if (command.draft.empty()) return {};
    return [&, sinceLast = Stopwatch(), lastTook = 0.0](const auto& makePicture) mutable {
        if (sinceLast.seconds() < 4 * lastTook) return;
        sinceLast.lap();
        const Status written = writeBaked(command.draft, input, makePicture());
        lastTook = sinceLast.lap();
        if (!written) return say("warning: " + written.error().message);
        if (command.events) printDraftEvent(command.draft);
    };
}

// `afterRead` is called once the scene is read, before the bake.
void bakeAndWrite(const BakeCommand& command, const std::function<void(const BakeInput&)>& afterRead) {
    const Stopwatch total;
    const std::unique_ptr<Progress> listener =
        command.events ? std::make_unique<EventProgress>() : std::make_unique<TerminalProgress>();
    Progress& progress = *listener;
    MachineOptions machine = command.machine;
    machine.spillFolder = fs::absolute(command.output).parent_path();
    BakeSession session(machine, progress);
    const std::string checkpointFile = command.noResume ? "" : command.output.string() + ".checkpoint";
    std::optional<GltfContents> earlier;
    const BakeInput input = readInput(command, [&](const BakeInput& read) {
        afterRead(read);
        FileLedger ledger = ledgerOf(read);
        earlier = readEarlierBake(command, ledger);
        ledger.writesCheckpoint(checkpointFile);
        checkOutputs(command, read, ledger);
    });
    RunStatistics runStatistics{.triangles = placedTriangles(input.scene), .loadSeconds = total.seconds()};
    const BakeOutcome baked = session
                                  .bake(input.scene, command.settings, {checkpointFile, earlier ? &*earlier : nullptr},
                                        draftWriter(command, input))
                                  .value();
    if (earlier)
        say(fmt::format("kept {:.1f}% of the texels and {:.1f}% of the probes", 100 * baked.keptTexels,
                        100 * baked.keptProbes));
    // Under a cap, the device must free its memory before writing starts.
    const bool closesFirst = memoryCapOf(machine) != kNoMemoryCap;
    const auto closing =
        std::async(closesFirst ? std::launch::deferred : std::launch::async, [&] { session.closeDevice(); });
    if (closesFirst) closing.wait();

    const Stopwatch writing;
    runStatistics.sizes = writeOutputs(command, input, baked.lighting, progress);
    session.discardCheckpoint();
    runStatistics.writeSeconds = writing.seconds();
    runStatistics.totalSeconds = total.seconds();
    if (!command.report.empty()) writeFile(command.report, bytesOf(formatReport(runStatistics, baked))).value();
    sayWritten(command.output, runStatistics.sizes, baked.lighting, runStatistics.totalSeconds);
}

// If a bake fails, this reports the error and waits for the next save.
[[noreturn]] void watch(const BakeCommand& first) {
    const auto checkOutputIsNotScene = [](const BakeCommand& command) {
        if (command.output.empty()) refuse("-o OUT.glb is required");
        if (isSameFile(command.scene, command.output)) refuse("--watch needs an output other than the scene");
    };
    checkOutputIsNotScene(first);
    FileWatch files;
    files.add(first.scene);
    if (!first.settingsFile.empty()) files.add(first.settingsFile);
    for (fs::path lastOutput;;) {
        std::optional<BakeCommand> command;
        bool wasRead = false;
        const auto watchSources = [&](const BakeInput& input) {
            wasRead = true;
            for (const fs::path& file : input.document->sourceFiles) files.add(file);
            for (const fs::path& file : input.otherSources) files.add(file);
        };
        const Status baked = attempt([&] {
            command = first.reread();
            checkOutputIsNotScene(*command);
            const bool canServe = !command->writing.compress && !command->writing.unlit;
            if (std::error_code ignored; canServe && fs::exists(lastOutput, ignored)) command->from = lastOutput;
            runProcessOnThreads(command->machine.threads, [&] { bakeAndWrite(*command, watchSources); });
            lastOutput = command->output;
        });
        if (!baked) say("error: " + baked.error().message);
        say(fmt::format("watching {}; Ctrl-C stops", first.scene.string()));
        // An unreadable scene may lack a file that is not watched yet, so reading is also retried.
        files.waitForChange([&] {
            return command && !wasRead && !isSameFile(command->scene, command->output) &&
                   bool(readForBaking(command->scene, command->settings, command->reading));
        });
    }
}

}  // namespace

void run(const BakeCommand& command) {
    if (command.watch) watch(command);
    runProcessOnThreads(command.machine.threads, [&] { bakeAndWrite(command, [](const BakeInput&) {}); });
}

}  // namespace kiln::cli
