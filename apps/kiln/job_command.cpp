#include "inputs.hpp"
#include "kiln/core/file.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/io/gltf_steps.hpp"
#include "kiln/jobs/job.hpp"
#include "outputs.hpp"
#include "terminal.hpp"

namespace kiln::cli {
namespace {

void runStep(const JobCommand& command) {
    const auto& [step, bake, shardCount, shard] = command;
    const Stopwatch clock;
    MachineOptions machine = bake.machine;
    if (step == JobStep::Prepare || step == JobStep::Merge) machine.device.kind = DeviceChoice::Kind::Cpu;
    machine.spillFolder = step == JobStep::Prepare ? bake.output : bake.scene;
    TerminalProgress progress;
    BakeSession session(machine, progress);
    const Job job =
        step == JobStep::Prepare ? Job{bake.output, readInput(bake), bake.settings, shardCount} : openJob(bake.scene);
    FileLedger ledger = ledgerOf(job.input);
    if (step == JobStep::Prepare) {
        for (const std::string& name : filesOf(job)) ledger.writes(job.folder / name, "the job's file");
        makeFolder(job.folder).value();
    } else if (step == JobStep::Finish) {
        for (const std::string& name : filesOf(job)) ledger.reads(job.folder / name, "the job's file");
        checkOutputs(bake, job.input, ledger);
    }

    const BakeOutcome done = session.runJobStep(job, step, shard).value();
    const std::string took = formatDuration(clock.seconds());
    if (step == JobStep::Prepare)
        return say(
            fmt::format("prepared {} in {}, with shards 0 to {}", job.folder.string(), took, job.shardCount - 1));
    if (step == JobStep::Merge) return say(fmt::format("merged round 1 in {}", took));
    if (step != JobStep::Finish)
        return say(fmt::format("gathered round {} of shard {} in {} on {}", numberOf(step), shard, took, done.device));
    const FileSizes sizes = writeOutputs(bake, job.input, done.lighting, progress);
    sayWritten(bake.output, sizes, done.lighting, clock.seconds());
}

}  // namespace

void run(const JobCommand& command) {
    runProcessOnThreads(command.bake.machine.threads, [&] { runStep(command); });
}

}  // namespace kiln::cli
