#include "terminal.hpp"

#include <bit>
#include <cmath>
#include <mutex>
#include <utility>

#include "kiln/platform/platform.hpp"

namespace kiln::cli {
namespace {

std::mutex lineMutex;
bool barIsShown = false;

// Writes to standard error, erasing the progress bar first if one is shown.
void show(const std::string& text, bool isBar) {
    const std::lock_guard lock(lineMutex);
    platform::writeError((std::exchange(barIsShown, isBar) && !isBar ? "\r\x1b[K" : "") + text);
}

struct Character {
    uint32_t code = 0;
    size_t bytes = 0;  // 0 if the text does not begin with UTF-8.
};

Character firstCharacter(std::string_view text) {
    constexpr std::array<uint32_t, 5> kMinCodePoint{0, 0, 0x80, 0x800, 0x10000};
    const auto lead = uint8_t(text[0]);
    const auto bytes = size_t(std::countl_one(lead));
    if (bytes == 0) return {lead, 1};
    if (bytes == 1 || bytes > 4 || bytes > text.size()) return {};
    uint32_t code = lead & (0x7fu >> bytes);
    for (const char next : text.substr(1, bytes - 1)) {
        if ((next & 0xc0) != 0x80) return {};
        code = code << 6 | (next & 0x3f);
    }
    return code < kMinCodePoint.at(bytes) ? Character() : Character{code, bytes};
}

// The C1 controls, line separators, and bidirectional text controls.
bool isWideControl(uint32_t code) {
    return (code >= 0x80 && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string printable(std::string_view text) {
    std::string safe;
    while (!text.empty()) {
        const auto [code, bytes] = firstCharacter(text);
        if (bytes == 0 || code < 0x20 || code == 0x7f) {
            safe += fmt::format("\\x{:02x}", uint8_t(text[0]));
        } else {
            safe += isWideControl(code) ? fmt::format("\\u{:04x}", code) : std::string(text.substr(0, bytes));
        }
        text.remove_prefix(std::max<size_t>(bytes, 1));
    }
    return safe;
}

void say(std::string_view message) { show("kiln: " + printable(message) + "\n", false); }

void sayWarnings(std::span<const std::string> warnings) {
    for (const std::string& warning : warnings) say("warning: " + warning);
}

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

TerminalProgress::TerminalProgress() : onTerminal_(platform::stderrIsTerminal()) {}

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
