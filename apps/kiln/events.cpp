#include "events.hpp"

#include <nlohmann/json.hpp>

namespace kiln::cli {
namespace {

void print(const nlohmann::ordered_json& event) {
    std::fputs((event.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace) + "\n").c_str(), stdout);
    std::fflush(stdout);
}

}  // namespace

void EventProgress::advanceBake(std::string_view stage, double fraction, double overall) {
    overall_ = std::max(overall_, overall);
    if (stage == stage_ && sincePrinted_.seconds() < 0.1) return;
    stage_ = stage;
    sincePrinted_.lap();
    print({{"event", "progress"}, {"stage", stage}, {"stageFraction", fraction}, {"fraction", overall_}});
}

void printDraftEvent(const std::filesystem::path& file) { print({{"event", "draft"}, {"file", file.string()}}); }

}  // namespace kiln::cli
