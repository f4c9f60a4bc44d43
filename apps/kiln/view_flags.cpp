#include "usage.hpp"

#include "bake_flags.hpp"
#include "values.hpp"

namespace kiln::cli {
namespace {

using Text = const std::string&;

struct ViewFlag {
    const char *name, *value, *help;
    void (*apply)(ViewOptions&, Text);
};

float parseBetween(Text text, float low, float high) {
    const auto value = float(parseNumber(text));
    if (!(value > low && value < high))
        refuse(kUsage, "expected a number above {:g} and below {:g}, not '{}'", low, high, text);
    return value;
}

ivec2 parseSize(Text text) {
    const size_t cross = text.find_first_of("xX");
    if (cross == std::string::npos) refuse(kUsage, "expected WxH, not '{}'", text);
    return {parseWhole(text.substr(0, cross), 1, kMaxImageSide), parseWhole(text.substr(cross + 1), 1, kMaxImageSide)};
}

void parseShow(ViewOptions& options, Text text) {
    constexpr auto kShadings = namesOf(Shading());
    std::vector names(kShadings.begin(), kShadings.end());
    names.insert(names.end(), {"probes", "reflections"});
    std::tie(options.shading, options.markers) = viewOfNumber(parseChoice(text, names));
}

void parseGpu(ViewOptions& options, Text text) {
    const DeviceChoice choice = parseDevice(text);
    if (choice.kind == DeviceChoice::Kind::Cpu)
        refuse(kUsage, "drawing needs Vulkan; a software driver is listed by kiln devices as a gpu");
    options.gpu = choice.index;
}

constexpr std::array<ViewFlag, 16> kFlags{{
    {"camera", "NAME", "Look through one of the file's cameras. Default: its first, or else the whole scene",
     [](ViewOptions& o, Text v) { o.camera = v; }},
    {"eye", "X,Y,Z", "Where to look from", [](ViewOptions& o, Text v) { o.eye = parseTriple(v); }},
    {"target", "X,Y,Z", "Where to look at. Default: the scene's centre",
     [](ViewOptions& o, Text v) { o.target = parseTriple(v); }},
    {"fov", "DEGREES", "The vertical field of view. Default: the camera's, or 60",
     [](ViewOptions& o, Text v) { o.fovDegrees = parseBetween(v, 0, 180); }},
    {"size", "WxH", "The picture's size in pixels. Default: 1280x720",
     [](ViewOptions& o, Text v) { o.size = parseSize(v); }},
    {"time", "SECONDS", "The moment of animations, fire and glitter to show. Default: 0",
     [](ViewOptions& o, Text v) { o.seconds = parseNumber(v); }},
    {"exposure", "FACTOR", "Make the picture brighter or darker by a fixed factor. Default: automatic",
     [](ViewOptions& o, Text v) { o.exposure = parseBetween(v, 0, 1e12f); }},
    {"tonemap", "neutral|none", "How bright light is fitted to the screen; none clips it. Default: neutral",
     [](ViewOptions& o, Text v) { o.toneMap = parseEnum<ToneMap>(v); }},
    {"show", "scene|light|texels|charts|cascades|probes|reflections",
     "Show the light alone, or how it is stored, to find a fault. Default: scene", parseShow},
    {"group", "NAME=WEIGHT", "Dim or tint a light group, by one number or by R,G,B",
     [](ViewOptions& o, Text v) { o.groups.push_back(parseGroupWeight(v)); }},
    {"wind", "X,Y,Z", "Bend flames and swaying nodes, in metres a second. Default: 2,0,1",
     [](ViewOptions& o, Text v) { o.wind = parseTriple(v); }},
    {"sun", "X,Y,Z:LUX", "Add a live sun in that direction",
     [](ViewOptions& o, Text v) { o.suns.push_back(parseSun(v)); }},
    {"sky", "L|R,G,B|daylight|FILE", "Add a sky to a file that is not baked",
     [](ViewOptions& o, Text v) { o.sky.source = parseSky(v); }},
    {"sky-rotation", "DEGREES", kSkyRotationHelp,
     [](ViewOptions& o, Text v) { o.sky.rotationDegrees = parseNumber(v); }},
    {"sky-intensity", "FACTOR", kSkyIntensityHelp, [](ViewOptions& o, Text v) { o.sky.intensity = parseIntensity(v); }},
    {"device", "auto|gpu[:N]", "The GPU to draw on. See kiln devices", parseGpu},
}};

CLI::App* withViewFlags(CLI::App* command) {
    command->add_option("FILE", "A .gltf or .glb file. One that is not baked is lit live")->required()->type_name("");
    for (const ViewFlag& flag : kFlags)
        command->add_option(fmt::format("--{}", flag.name))
            ->description(flag.help)
            ->type_name(flag.value)
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    command->add_flag("--confine")->description(kConfineHelp);
    return command;
}

ViewOptions readViewOptions(const CLI::App& command) {
    ViewOptions options{command["FILE"]->as<std::string>(), readConfinement(command)};
    for (const ViewFlag& flag : kFlags) {
        for (Text value : command[fmt::format("--{}", flag.name)]->results())
            forFlag(flag.name, [&] { flag.apply(options, value); });
    }
    checkSky(options.sky);
    if (options.camera && (options.eye || options.target))
        refuse(kUsage, "give --camera, or --eye and --target, but not both");
    if (options.eye && options.eye == options.target) refuse(kUsage, "--eye and --target are the same point");
    return options;
}

}  // namespace

ReadOptions readConfinement(const CLI::App& command) {
    const std::vector<std::string>& given = command["--confine"]->results();
    return {.confineTo = given.empty() ? std::filesystem::path() : parseConfinement(given.back())};
}

CLI::App* declareRender(CLI::App& app) {
    CLI::App* render = withViewFlags(app.add_subcommand("render", "Draw a picture of a file, with no display"));
    render->add_option("-o,--output", "A .png, or an .exr of radiance times exposure")->required()->type_name("OUT");
    render->add_option("--frames", "Draw an animation of that many pictures, as OUT_0000.png and so on")
        ->type_name("N");
    render->add_option("--fps", "Frames a second. Default: 30")->type_name("N");
    return render->footer("Example:\n  kiln render level.glb -o hall.png --eye=-9,1.7,0 --target=5,3,0");
}

RenderCommand readRender(const CLI::App& render) {
    RenderCommand command{readViewOptions(render), render["--output"]->as<std::string>()};
    forFlag("output", [&] { parseChoice(command.output.extension().string(), std::array{".png", ".exr"}); });
    if (*render["--frames"])
        command.frames =
            forFlag("frames", [&] { return parseWhole(render["--frames"]->as<std::string>(), 1, 1'000'000); });
    if (*render["--fps"])
        command.framesPerSecond =
            forFlag("fps", [&] { return parseBetween(render["--fps"]->as<std::string>(), 0, 1e6f); });
    return command;
}

CLI::App* declareView(CLI::App& app) {
    CLI::App* view = withViewFlags(app.add_subcommand("view", "Show a file in a window, and bake it there"));
    view->add_option("-o,--output", "Where a bake is saved. Default: beside FILE, as NAME.baked.glb")
        ->type_name("OUT.glb");
    view->add_flag("--no-panel")->description("Begin with the controls hidden. Tab shows them");
    return view;
}

ViewCommand readView(const CLI::App& view) {
    ViewCommand command{readViewOptions(view), view["--output"]->as<std::string>(), !view["--no-panel"]->as<bool>()};
    if (command.output.empty())
        command.output = std::filesystem::path(command.options.file).replace_extension(".baked.glb");
    return command;
}

}  // namespace kiln::cli
