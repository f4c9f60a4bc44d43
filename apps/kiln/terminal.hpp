#pragma once

#include <fmt/core.h>

#include <span>
#include <string>

#include "kiln/core/math.hpp"
#include "kiln/core/progress.hpp"
#include "kiln/core/stopwatch.hpp"

namespace kiln::cli {

/// `text` with control characters escaped, so that a name from a file cannot drive the terminal.
std::string printable(std::string_view text);

/// Prints a line on standard error, after "kiln: ", replacing any progress bar. May be called on any thread.
void say(std::string_view message);

void sayWarnings(std::span<const std::string> warnings);

/// One labelled line on standard output.
template <class... Args>
void row(std::string_view label, fmt::format_string<Args...> format, Args&&... args) {
    fmt::print("{:<11} {}\n", label, printable(fmt::format(format, std::forward<Args>(args)...)));
}

/// Such as "2 pages of 1024x1024, 16 texels a metre".
std::string describePages(uint32_t count, int size, float texelsPerMetre);

/// Such as "480 (10x4x12), 1 m apart".
std::string describeGrid(ivec3 counts, float spacingMetres);

/// Such as "0.25 MB", in millions of bytes, as downloads are counted.
inline std::string formatMegabytes(uint64_t bytes) { return fmt::format("{:.2f} MB", double(bytes) / 1e6); }

/// Such as "4.2 s" or "3 min 20 s".
std::string formatDuration(double seconds);

/// Progress on standard error: a bar on a terminal, and a few plain lines elsewhere.
class TerminalProgress : public Progress {
public:
    TerminalProgress();
    ~TerminalProgress() override;

    void advance(std::string_view stage, double fraction) override;
    void note(std::string_view message) override { say(message); }
    void warn(std::string_view message) override;

private:
    bool onTerminal_;

    std::string stage_;
    Stopwatch sinceStage_, sinceShown_;
    double fractionShown_ = 0;
};

}  // namespace kiln::cli
