#include "outputs.hpp"

#include <set>

#include "kiln/core/file.hpp"
#include "kiln/io/export.hpp"
#include "kiln/io/gltf/container_writer.hpp"
#include "terminal.hpp"

namespace kiln::cli {

namespace fs = std::filesystem;

namespace {

// Which files an export has is known only after the bake, so every name that it could use counts.
void claimExport(const BakeCommand& command, FileLedger& ledger) {
    std::set<fs::path> names;
    for (const fs::path& output : {command.output, bufferFileOf(command.output), command.report, command.draft}) {
        if (!output.empty()) names.insert(followLinks(output).filename());
    }
    std::error_code error;
    for (fs::directory_iterator entry(command.exportFolder, error); !error && entry != fs::directory_iterator();
         entry.increment(error))
        names.insert(entry->path().filename());
    for (const fs::path& name : names) {
        if (isExportedName(name.string())) ledger.writes(command.exportFolder / name, "the exported file");
    }
}

}  // namespace

void checkOutputs(const BakeCommand& command, const BakeInput& input, FileLedger& ledger) {
    ledger.writesGltf(command.output);
    ledger.writes(command.report, "the report");
    if (!command.draft.empty()) {
        if (!bufferFileOf(command.draft).empty()) refuse("--draft: '{}' must be a .glb", command.draft.string());
        ledger.writes(command.draft, "the draft");
        OutputFile::create(command.draft).value();
    }
    if (!command.exportFolder.empty()) {
        claimExport(command, ledger);
        makeFolder(command.exportFolder).value();
        OutputFile::create(command.exportFolder / "lightmap_0.exr").value();
    }
    checkOutput(command.output, input, command.writing).value();
    if (!command.report.empty()) OutputFile::create(command.report).value();
}

FileSizes writeOutputs(const BakeCommand& command, const BakeInput& input, const BakedLighting& lighting,
                       Progress& progress) {
    progress.advance("writing", 0);
    const auto [sizes, colourDetail] = writeBaked(command.output, input, lighting, command.writing).value();
    if (colourDetail < 1)
        progress.note(
            fmt::format("colour textures keep {:.0f}% of their resolution, since every repeat needs pixels of its own",
                        100 * colourDetail));
    const auto isLeftToEngine = [](const Light& light) { return light.mode != LightMode::Baked; };
    if (command.writing.unlit && std::ranges::any_of(input.scene.lights, isLeftToEngine))
        progress.warn("some lights are not baked, and an unlit surface does not show those");
    if (!command.exportFolder.empty()) exportLighting(command.exportFolder, input.scene, lighting).value();
    return sizes;
}

void sayWritten(const fs::path& output, const FileSizes& sizes, const BakedLighting& lighting, double seconds) {
    const LightmapLayout& layout = lighting.layout;
    say(fmt::format("wrote {} in {}: {}, {} probes, {}", output.string(), formatDuration(seconds),
                    describePages(layout.pageCount, layout.pageSize, layout.texelsPerMetre),
                    lighting.probes.probes.size(), formatMegabytes(totalOf(sizes).fileBytes)));
}

}  // namespace kiln::cli
