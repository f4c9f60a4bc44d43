#include "outputs.hpp"

#include <nlohmann/json.hpp>

#include "kiln/core/version.hpp"
#include "kiln/platform/platform.hpp"

namespace kiln::cli {

std::string formatReport(const RunStatistics& runStatistics, const BakeOutcome& baked) {
    const BakedLighting& lighting = baked.lighting;
    const BakeStatistics& statistics = lighting.statistics;
    const GatherStatistics& gathering = baked.gathering;
    nlohmann::ordered_json fileBytes, gpuBytes;
    FileSizes sizes = runStatistics.sizes;
    sizes.push_back(totalOf(sizes));
    for (const PartSize& part : sizes) {
        fileBytes[part.name] = part.fileBytes;
        gpuBytes[part.name] = part.gpuBytes;
    }
    const nlohmann::ordered_json report{
        {"kiln", version()},
        {"device", baked.device},
        {"triangles", runStatistics.triangles},
        {"pages", lighting.layout.pageCount},
        {"pageSize", lighting.layout.pageSize},
        {"texelsPerMetre", lighting.layout.texelsPerMetre},
        {"texels", statistics.texels},
        {"probes", lighting.probes.probes.size()},
        {"rays", statistics.rays},
        {"resumedRays", baked.resumedRays},
        {"kept", {{"texels", baked.keptTexels}, {"probes", baked.keptProbes}}},
        {"fileBytes", fileBytes},
        {"gpuBytes", gpuBytes},
        {"peakMemoryBytes", platform::peakResidentBytes()},
        {"deviceMemoryBytes",
         {{"triangles", gathering.triangleBytes}, {"texels", gathering.texelBytes}, {"total", gathering.deviceBytes}}},
        {"scheduler",
         {{"frames", gathering.frames.frames},
          {"maxRaysPerFrame", gathering.frames.maxRaysPerFrame},
          {"maxDispatchesPerFrame", gathering.frames.maxDispatchesPerFrame},
          {"totalRays", gathering.frames.totalRays},
          {"rayBudget", gathering.frames.rayBudget},
          {"oversizeChunks", gathering.frames.oversizeChunks},
          {"fenceGiveUps", gathering.frames.fenceGiveUps}}},
        {"seconds",
         {{"load", runStatistics.loadSeconds},
          {"prepare", statistics.prepareSeconds},
          {"unwrap", statistics.unwrapSeconds},
          {"trace", statistics.traceSeconds},
          {"filter", statistics.filterSeconds},
          {"write", runStatistics.writeSeconds},
          {"total", runStatistics.totalSeconds}}}};
    return report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace kiln::cli
