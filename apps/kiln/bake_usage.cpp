#include "usage.hpp"

#include "bake_flags.hpp"
#include "kiln/jobs/job.hpp"
#include "values.hpp"

namespace kiln::cli {
namespace {

constexpr const char* kBakeExamples = R"(Examples:
  kiln bake level.gltf -o level.glb
      The file's own lights, at a density that Kiln chooses.
  kiln bake house.glb -o lit.glb --size 1024 --sun=-0.2,1,-0.25:10 --sky 1
      A sun of 10 lux and an even sky, on one page.
  kiln bake town.glb -o lit.glb --texels-per-metre 16 --sky dusk.hdr --export maps
      A fixed density under a pictured sky, with the pages also as loose files.

Exit status: 0 done, 1 bad input or a failed bake, 2 wrong usage.)";

constexpr const char* kJobExample = R"(Example, in which the shards of a round may run on any machines at once:
  kiln prepare level.gltf -o job --shards 2 --quality final
  kiln gather job --round 1 --shard 0; kiln gather job --round 1 --shard 1
  kiln merge job
  kiln gather job --round 2 --shard 0; kiln gather job --round 2 --shard 1
  kiln finish job -o level.glb)";

using Names = std::set<std::string_view>;

void addFlags(CLI::App& command, const std::function<bool(std::string_view)>& takes) {
    for (const BakeFlag& flag : bakeFlags()) {
        if (!takes(flag.name)) continue;
        const std::string names =
            fmt::format("{}--{}", flag.name == std::string_view("output") ? "-o," : "", flag.name);
        const std::string help = flag.help;
        CLI::Option* option =
            flag.value.empty() ? command.add_flag(names, help) : command.add_option(names, help)->type_name(flag.value);
        option->group(flag.group)
            ->multi_option_policy(flag.repeats ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::TakeLast);
    }
}

CLI::App& declareOnScene(CLI::App& app, const char* name, const char* help, const Names& leftOut) {
    CLI::App& command = *app.add_subcommand(name, help);
    command.add_option("SCENE", "A .gltf or .glb file")->required()->type_name("");
    command.add_option("--settings", "Keep flags and tags in a file. Flags on the command line win")
        ->type_name("FILE.toml");
    addFlags(command, [&](std::string_view flag) { return !leftOut.contains(flag); });
    return command;
}

CLI::App& declareOnJob(CLI::App& app, const char* name, const char* help, const Names& taken) {
    CLI::App& command = *app.add_subcommand(name, help);
    command.add_option("JOB", "The folder that kiln prepare wrote")->required()->type_name("");
    addFlags(command,
             [&](std::string_view flag) { return taken.contains(flag) || flag == "threads" || flag == "memory"; });
    return command;
}

std::vector<std::string> valuesOf(const CLI::App& command, const std::string& flag) {
    const CLI::Option* option = command.get_option_no_throw("--" + flag);
    return option ? option->results() : std::vector<std::string>();
}

// What the command line gives for each flag.
using Values = std::map<std::string, std::vector<std::string>>;

BakeCommand readBake(const std::string& scene, const Values& values) {
    BakeCommand command{scene};
    std::set<std::string> given;
    for (const auto& [flag, texts] : values) {
        if (!texts.empty()) given.insert(flag);
    }
    for (const std::string& file : values.at("settings")) applySettingsFile(file, given, command);
    for (const BakeFlag& flag : bakeFlags()) {
        for (const std::string& value : values.at(flag.name)) forFlag(flag.name, [&] { flag.apply(command, value); });
    }
    if (command.writing.unlit && command.exportFolder.empty()) {
        // An unlit file holds neither.
        if (!command.settings.probeSpacingMetres) command.settings.probeSpacingMetres = 0;
        if (!command.settings.reflections) command.settings.reflections = 0;
    }
    validate(command.settings).value();
    checkSky(command.sky);
    command.machine.exportsFiles = !command.exportFolder.empty();
    return command;
}

Command chooseCommand(const CLI::App& given, const BakeCommand& bake) {
    const std::string& name = given.get_name();
    const auto number = [&](const char* flag, uint32_t low, uint32_t high) {
        return forFlag(flag, [&] { return parseWhole(valuesOf(given, flag).back(), low, high); });
    };
    if (name == "plan") return PlanCommand{bake};
    if (name == "gather") {
        const JobStep round = number("round", 1, 2) == 1 ? JobStep::FirstRound : JobStep::SecondRound;
        return JobCommand{round, bake, 1, number("shard", 0, kMaxShards - 1)};
    }
    if (name == "merge") return JobCommand{JobStep::Merge, bake};
    if (name == "prepare") return JobCommand{JobStep::Prepare, bake, number("shards", 1, kMaxShards)};
    if (bake.output.empty()) refuse(kUsage, "-o OUT.glb is required");
    if (name == "finish") return JobCommand{JobStep::Finish, bake};
    return bake;
}

}  // namespace

void declareBakes(CLI::App& app) {
    declareOnScene(app, "bake", "Bake lightmaps and probes into a glTF scene", {}).footer(kBakeExamples);
    declareOnScene(app, "plan", "Show what a bake with these flags would take, and write nothing",
                   {"from", "watch", "draft", "events", "no-resume"});

    CLI::App& prepare = declareOnScene(app, "prepare", "Begin a job: a bake in shards, for many machines",
                                       {"from", "watch", "draft", "events", "no-resume", "compress", "unlit",
                                        "omit-sky", "export", "report", "device", "traversal"});
    prepare.get_option("--output")->description("The job's folder")->type_name("JOB")->required();
    prepare.add_option("--shards", "How many to cut each of the two rounds into")->required()->type_name("N");
    prepare.footer(kJobExample);
    CLI::App& gather = declareOnJob(app, "gather", "Trace one shard of one round of a job", {"device", "traversal"});
    gather.add_option("--round", "The second comes after kiln merge")->required()->type_name("1|2");
    gather.add_option("--shard", "Counted from 0")->required()->type_name("N");
    declareOnJob(app, "merge", "Make a job's first round into the radiance cache for its second", {});
    declareOnJob(app, "finish", "Make a job's second round into the baked file",
                 {"output", "compress", "unlit", "omit-sky", "export", "device", "traversal"});
}

std::optional<Command> readBakes(const CLI::App& app) {
    const CLI::App& given = app.get_subcommands().empty() ? app : *app.get_subcommands()[0];
    const CLI::Option* subject = given.get_option_no_throw(given.get_option_no_throw("JOB") ? "JOB" : "SCENE");
    if (!subject) return std::nullopt;
    Values values;
    for (const BakeFlag& flag : bakeFlags()) values[flag.name] = valuesOf(given, flag.name);
    values["settings"] = valuesOf(given, "settings");
    const auto read = [scene = subject->as<std::string>(), values] { return readBake(scene, values); };
    BakeCommand command = read();
    command.reread = read;
    return chooseCommand(given, command);
}

}  // namespace kiln::cli
