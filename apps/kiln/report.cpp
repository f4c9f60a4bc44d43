#include "report.hpp"

#include <sys/resource.h>

#include <nlohmann/json.hpp>

#include "kiln/core/version.hpp"

namespace kiln::cli {
namespace {

uint64_t peakMemoryBytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    return uint64_t(usage.ru_maxrss);
#else
    return uint64_t(usage.ru_maxrss) * 1024;
#endif
}

}  // namespace

std::string formatReport(const RunFacts& facts, const BakedLighting& lighting) {
    const BakeStatistics& statistics = lighting.statistics;
    const nlohmann::ordered_json report{{"kiln", version()},
                                        {"device", facts.device},
                                        {"triangles", facts.triangles},
                                        {"pages", lighting.layout.pageCount},
                                        {"pageSize", lighting.layout.pageSize},
                                        {"texelsPerMetre", lighting.layout.texelsPerMetre},
                                        {"texels", statistics.texels},
                                        {"rays", statistics.rays},
                                        {"peakMemoryBytes", peakMemoryBytes()},
                                        {"seconds",
                                         {{"load", facts.loadSeconds},
                                          {"prepare", statistics.prepareSeconds},
                                          {"unwrap", statistics.unwrapSeconds},
                                          {"trace", statistics.traceSeconds},
                                          {"filter", statistics.filterSeconds},
                                          {"write", facts.writeSeconds},
                                          {"total", facts.totalSeconds}}}};
    return report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace kiln::cli
