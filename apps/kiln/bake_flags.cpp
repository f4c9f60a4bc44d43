#include "bake_flags.hpp"

#include <fmt/format.h>

#include "kiln/baked/setting_table.hpp"
#include "values.hpp"

namespace kiln::cli {
namespace {

using Text = const std::string&;

std::vector<BakeFlag> listFlags() {
    std::vector<BakeFlag> flags{
        {"Input", "confine", "", kConfineHelp,
         [](BakeCommand& c, Text v) { c.reading.confineTo = parseConfinement(v); }},
        {"Input", "from", "OLD.glb", "Save time after an edit: bake only what has changed since that bake",
         [](BakeCommand& c, Text v) { c.from = v; }},
        {"Input", "watch", "", "Keep running, and bake what has changed each time that you save the scene",
         [](BakeCommand& c, Text v) { c.watch = parseSwitch(v); }},
        {"Output", "output", "OUT.glb", "The baked scene: a .glb, or a .gltf with a .bin. Required to bake",
         [](BakeCommand& c, Text v) { c.output = v; }},
        {"Output", "compress", "",
         "Make the file small, for shipping. It then needs an adapter, and cannot serve --from",
         [](BakeCommand& c, Text v) { c.writing.compress = parseSwitch(v); }},
        {"Output", "unlit", "", "Paint the light into the colour textures, so that any viewer shows it with no adapter",
         [](BakeCommand& c, Text v) { c.writing.unlit = parseSwitch(v); }},
        {"Output", "omit-sky", "", "Leave the sky's picture out of the file. It still lights the bake",
         [](BakeCommand& c, Text v) { c.writing.omitSky = parseSwitch(v); }},
        {"Output", "export", "DIR", "Also write the lightmaps as image files, for engines without an adapter",
         [](BakeCommand& c, Text v) { c.exportFolder = v; }},
        {"Output", "report", "FILE.json", "Write counts, timings and memory use, for scripts",
         [](BakeCommand& c, Text v) { c.report = v; }},
        {"Output", "draft", "DRAFT.glb", "Also write the light so far to this file now and then, to watch it refine",
         [](BakeCommand& c, Text v) { c.draft = v; }},
        {"Output", "events", "", "Print progress as lines of JSON on standard output, for other programs",
         [](BakeCommand& c, Text v) { c.events = parseSwitch(v); }},
        {"Output", "no-resume", "", "Keep no checkpoint beside the output. A bake that is stopped then starts again",
         [](BakeCommand& c, Text v) { c.noResume = parseSwitch(v); }},
        {"Light", "sun", "X,Y,Z:LUX", "Add a sun: the direction towards it, and its brightness. May be repeated",
         [](BakeCommand& c, Text v) { c.suns.push_back(parseSun(v)); }, true},
        {"Light", "sky", "L|R,G,B|daylight|FILE",
         "Add a sky: an even one in cd/m2, a clear one that follows the sun, or an .hdr or .exr panorama",
         [](BakeCommand& c, Text v) { c.sky.source = parseSky(v); }},
        {"Light", "sky-rotation", "DEGREES", kSkyRotationHelp,
         [](BakeCommand& c, Text v) { c.sky.rotationDegrees = parseNumber(v); }},
        {"Light", "sky-intensity", "FACTOR", kSkyIntensityHelp,
         [](BakeCommand& c, Text v) { c.sky.intensity = parseIntensity(v); }},
        {"Machine", "memory", "SIZE", "Stay within a cap such as 2G, on the host and the GPU, for the same result",
         [](BakeCommand& c, Text v) { c.machine.memoryBytes = parseBytes(v); }},
        {"Machine", "device", "auto|cpu|gpu[:N]", "What to bake on. auto takes the faster. See kiln devices",
         [](BakeCommand& c, Text v) { c.machine.device = parseDevice(v); }},
        {"Machine", "traversal", "auto|builtin|vendor",
         "Whose ray tracing to use: Kiln's, or Embree's or the GPU driver's. auto takes the faster",
         [](BakeCommand& c, Text v) { c.machine.traversal = parseEnum<Traversal>(v); }},
        {"Machine", "threads", "N", "Leave cores free for other work. Default: one thread for each core",
         [](BakeCommand& c, Text v) { c.machine.threads = int(parseWhole(v, 0, 4096)); }},
    };
    for (const Setting& setting : settingTable()) {
        const std::string choices = fmt::format("{}", fmt::join(setting.member.choices, "|"));
        flags.push_back({setting.group, setting.flag, setting.valueName ? setting.valueName : choices, setting.help,
                         [&setting](BakeCommand& c, Text v) { setting.parse(v, c.settings); }});
    }
    std::stable_partition(flags.begin(), flags.end(),
                          [](const BakeFlag& flag) { return flag.group != std::string_view("Machine"); });
    return flags;
}

}  // namespace

const std::vector<BakeFlag>& bakeFlags() {
    static const std::vector<BakeFlag> kFlags = listFlags();
    return kFlags;
}

}  // namespace kiln::cli
