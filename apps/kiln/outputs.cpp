#include "outputs.hpp"

#include "kiln/io/container_writer.hpp"
#include "kiln/io/export.hpp"
#include "kiln/io/file.hpp"
#include "terminal.hpp"

namespace kiln::cli {

namespace fs = std::filesystem;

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

void writeOutputs(const BakeCommand& command, const BakeInput& input, const BakedLighting& lighting,
                  Progress& progress) {
    progress.advance("writing", 0);
    writeBaked(command.output, input, lighting).value();
    if (!command.exportFolder.empty()) exportLighting(command.exportFolder, input.scene, lighting).value();
}

void sayWritten(const fs::path& output, const BakedLighting& lighting, double seconds) {
    const LightmapLayout& layout = lighting.layout;
    say(fmt::format("wrote {} in {}: {}, {} probes", output.string(), formatDuration(seconds),
                    describePages(layout.pageCount, layout.pageSize, layout.texelsPerMetre),
                    lighting.probes.cellCount()));
}

}  // namespace kiln::cli
