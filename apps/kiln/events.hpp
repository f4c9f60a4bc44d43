// What --events prints for other programs: a JSON object on each line of standard output.
#pragma once

#include <filesystem>

#include "terminal.hpp"

namespace kiln::cli {

/// Prints progress as events. Messages still go to standard error.
class EventProgress : public TerminalProgress {
public:
    void advance(std::string_view stage, double fraction) override { advanceBake(stage, fraction, overall_); }
    void advanceBake(std::string_view stage, double fraction, double overall) override;

private:
    std::string stage_;
    double overall_ = 0;
    Stopwatch sincePrinted_;
};

/// May be called on any thread.
void printDraftEvent(const std::filesystem::path& file);

}  // namespace kiln::cli
