#include "command_line.hpp"

#include "bake_flags.hpp"
#include "kiln/core/version.hpp"
#include "usage.hpp"
#include "values.hpp"

namespace kiln::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  kiln bake level.gltf -o level.glb
  kiln preview level.glb
  kiln render level.glb -o level.png
  kiln inspect level.glb
  kiln bake --help)";

constexpr const char* kSampleExample = R"(Example:
  kiln sample level.glb --at=2,0,-1 --normal=0,1,0)";

CLI::App* declareSample(CLI::App& app) {
    CLI::App* sample =
        app.add_subcommand("sample", "Print the baked light at a point, as R G B in lux")->footer(kSampleExample);
    sample->add_option("BAKED", "A baked file")->required()->type_name("");
    sample->add_option("--at", "The nearest lightmapped surface to this point is read")->required()->type_name("X,Y,Z");
    sample->add_option("--normal", "The way that the surface faces")->required()->type_name("X,Y,Z");
    sample->add_flag("--probes")->description("Read the probes at that point, not a lightmap");
    sample->add_flag("--confine")->description(kConfineHelp);
    sample->add_option("--group", "Dim or tint a light group, by one number or by R,G,B")
        ->type_name("NAME=WEIGHT")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    return sample;
}

SampleCommand readSample(const CLI::App& sample) {
    SampleCommand command{sample["BAKED"]->as<std::string>(),
                          forFlag("at", [&] { return parseTriple(sample["--at"]->as<std::string>()); }),
                          forFlag("normal", [&] { return parseDirection(sample["--normal"]->as<std::string>()); }),
                          sample["--probes"]->as<bool>(), readConfinement(sample)};
    for (const std::string& value : sample["--group"]->results())
        command.groups.push_back(forFlag("group", [&] { return parseGroupWeight(value); }));
    return command;
}

CLI::App* declarePreview(CLI::App& app) {
    CLI::App* preview = app.add_subcommand("preview", "Show a baked file in a browser, in three.js and Babylon.js");
    preview->add_option("BAKED", "A baked file")->required()->type_name("");
    CLI::Option* port =
        preview->add_option("--port", "On this machine alone; 0 is any. Default: 4173, if it is free")->type_name("N");
    preview->add_option("--out", "Write the page and the file as a static site, and serve nothing")
        ->type_name("DIR")
        ->excludes(port);
    preview->add_flag("--confine")->description(kConfineHelp);
    return preview->footer("Examples:\n  kiln preview level.glb\n  kiln preview level.glb --out site");
}

PreviewCommand readPreview(const CLI::App& preview) {
    PreviewCommand command{preview["BAKED"]->as<std::string>(), readConfinement(preview)};
    for (const std::string& text : preview["--out"]->results()) {
        if (text.empty()) refuse(kUsage, "--out: expected a folder");
        command.folder = text;
    }
    for (const std::string& text : preview["--port"]->results())
        command.port = uint16_t(forFlag("port", [&] { return parseWhole(text, 0, 65535); }));
    return command;
}

CLI::App* declareGlitter(CLI::App& app) {
    CLI::App* glitter = app.add_subcommand("glitter", "Write glitter's textures and their mipmaps, for other engines");
    glitter->add_option("-o,--output", "The folder for them and for glitter.json")->required()->type_name("DIR");
    for (const GlitterNumber& number : kGlitterNumbers) {
        glitter->add_option(fmt::format("--{}", number.name))
            ->description(fmt::format("{}. Default: {:g}", number.meaning, Glitter().*number.member))
            ->type_name("N");
    }
    glitter->add_option("--keep-peaks", "Sparkle mipmaps that take the maximum, not the mean. Default: 0")
        ->type_name("N");
    return glitter->footer("Example:\n  kiln glitter -o glitter --sparkle-amount 8 --keep-peaks 1");
}

GlitterCommand readGlitter(const CLI::App& glitter) {
    GlitterCommand command{glitter["--output"]->as<std::string>()};
    for (const GlitterNumber& number : kGlitterNumbers) {
        for (const std::string& text : glitter[fmt::format("--{}", number.name)]->results()) {
            const float value = command.glitter.*number.member =
                                    float(forFlag(number.name, [&] { return parseNumber(text); }));
            if (value < number.least || value > number.most)
                refuse(kUsage, "--{}: expected {:g} to {:g}, not '{}'", number.name, number.least, number.most, text);
        }
    }
    for (const std::string& text : glitter["--keep-peaks"]->results())
        command.keepPeaks = forFlag("keep-peaks", [&] { return parseWhole(text, 0, 10); });
    return command;
}

}  // namespace

Command parseCommandLine(std::span<const std::string> arguments) {
    CLI::App app("Kiln bakes the lighting of glTF scenes, and draws them.", "kiln");
    app.set_version_flag("--version", fmt::format("kiln {}", version()));
    app.get_formatter()->column_width(34);
    app.allow_windows_style_options(false);  // Or "/scenes/a.glb" would be a flag there.
    app.require_subcommand(0, 1);
    declareBakes(app);
    const CLI::App* render = declareRender(app);
    const CLI::App* view = declareView(app);
    const CLI::App* preview = declarePreview(app);
    const CLI::App* sample = declareSample(app);
    const CLI::App* glitter = declareGlitter(app);
    CLI::App* inspect = app.add_subcommand("inspect", "Show what a file holds, and what is suspect in it");
    inspect->add_option("FILE", "A .gltf or .glb file, baked or not")->required()->type_name("");
    inspect->add_flag("--confine")->description(kConfineHelp);
    const CLI::App* devices = app.add_subcommand("devices", "List the devices that can bake, and their limits");
    app.footer(kExamples);

    // Hidden commands, for the build's manual page and the shells' completion scripts.
    const std::span words = arguments.subspan(arguments.empty() ? 0 : 1);
    if (!words.empty() && (words[0] == "__manual" || words[0] == "__complete")) {
        fmt::print("{}", words[0] == "__manual" ? manualPage(app) : completions(app, words.subspan(1)));
        return HelpPrinted{};
    }
    try {
        app.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::ParseError& problem) {
        if (problem.get_exit_code() != 0) refuse(kUsage, "{}", describeUnknownWord(app).value_or(problem.what()));
        app.exit(problem);
        return HelpPrinted{};
    }
    if (std::optional<Command> bake = readBakes(app)) return std::move(*bake);
    if (*render) return readRender(*render);
    if (*view) return readView(*view);
    if (*preview) return readPreview(*preview);
    if (*sample) return readSample(*sample);
    if (*glitter) return readGlitter(*glitter);
    if (*inspect) return InspectCommand{(*inspect)["FILE"]->as<std::string>(), readConfinement(*inspect)};
    if (*devices) return DevicesCommand{};
    refuse(kUsage, "give a command, such as bake, render or inspect");
}

}  // namespace kiln::cli
