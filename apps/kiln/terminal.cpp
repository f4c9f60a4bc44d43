#include "terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace kiln::cli {

namespace {

std::mutex lineMutex;
bool barIsShown = false;

// In place of any bar.
void show(const std::string& text, bool isBar) {
    const std::lock_guard lock(lineMutex);
    std::fputs(((std::exchange(barIsShown, isBar) && !isBar ? "\r\x1b[K" : "") + text).c_str(), stderr);
}

}  // namespace

std::string printable(std::string_view text) {
    std::string safe;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto byte = static_cast<unsigned char>(text[i]);
        const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
        if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {  // UTF-8 for the C1 controls.
            safe += fmt::format("\\u{:04x}", next);
            ++i;
        } else if (byte < 0x20 || byte == 0x7f) {
            safe += fmt::format("\\x{:02x}", byte);
        } else {
            safe += text[i];
        }
    }
    return safe;
}

void say(std::string_view message) { show("kiln: " + printable(message) + "\n", false); }

std::string describePages(uint32_t count, int size, float texelsPerMetre) {
    return fmt::format("{0} page{1} of {2}x{2}, {3:.3g} texels a metre", count, count == 1 ? "" : "s", size,
                       texelsPerMetre);
}

std::string describeGrid(ivec3 counts, float spacingMetres) {
    return fmt::format("{} ({}x{}x{}), {:.3g} m apart", counts.x * counts.y * counts.z, counts.x, counts.y, counts.z,
                       spacingMetres);
}

std::string formatDuration(double seconds) {
    const long whole = std::lround(seconds);
    if (seconds < 10) return fmt::format("{:.1f} s", seconds);
    if (whole < 60) return fmt::format("{} s", whole);
    if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
    return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

TerminalProgress::TerminalProgress() {
    const char* kind = std::getenv("TERM");
    onTerminal_ = isatty(STDERR_FILENO) && !(kind && std::string_view(kind) == "dumb");
}

void TerminalProgress::advance(std::string_view stage, double fraction) {
    const bool begins = stage != stage_;
    if (begins) {
        stage_ = stage;
        sinceStage_.lap();
        fractionShown_ = 0;
    }
    const bool due = onTerminal_ ? begins || sinceShown_.seconds() > 0.1
                                 : std::min(sinceShown_.seconds(), sinceStage_.seconds()) > 2 &&
                                       fraction >= fractionShown_ + 0.1 && fraction < 1;
    if (!due) return;
    sinceShown_.lap();
    fractionShown_ = fraction;

    std::string state = fmt::format("{:3.0f}%", std::floor(100 * fraction));
    if (fraction > 0.01)
        state += fmt::format(", {} left", formatDuration(sinceStage_.seconds() * (1 - fraction) / fraction));
    if (!onTerminal_) return say(fmt::format("{} {}", stage, state));
    constexpr int kWidth = 30;
    const std::string bar = fmt::format("\r{:<15} [{:<{}}] {}\x1b[K", stage,
                                        std::string(std::size_t(kWidth * fraction), '#'), kWidth, state);
    show(bar, true);
}

TerminalProgress::~TerminalProgress() { show("", false); }

void TerminalProgress::warn(std::string_view message) { say(fmt::format("warning: {}", message)); }

}  // namespace kiln::cli
