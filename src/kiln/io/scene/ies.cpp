#include "kiln/io/scene/light_reader.hpp"

#include "kiln/core/math.hpp"
#include "kiln/core/spelling.hpp"

namespace kiln {
namespace {

class NumberReader {
public:
    explicit NumberReader(std::string_view text) : rest_(text) {}

    float next(const char* what) {
        skipSeparators();
        if (rest_.empty()) refuse("it is cut short, at its {}", what);
        float value = 0;
        const auto [end, error] = fromChars(rest_, value);
        if (error != std::errc() || !std::isfinite(value)) refuse("expected a number for its {}", what);
        rest_.remove_prefix(size_t(end - rest_.data()));
        return value;
    }

    bool hasMore() {
        skipSeparators();
        return !rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9';
    }

    size_t count(const char* what) {
        const float value = next(what);
        if (value < 1 || value > float(rest_.size())) refuse("{} cannot be its {}", value, what);
        return size_t(value);
    }

    std::vector<float> several(size_t count, const char* what) {
        std::vector<float> values;
        while (values.size() < count) values.push_back(next(what));
        return values;
    }

    std::vector<float> angles(size_t count, const char* what) {
        std::vector<float> values = several(count, what);
        if (!std::is_sorted(values.begin(), values.end())) refuse("its {} do not ascend", what);
        return values;
    }

private:
    void skipSeparators() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n,+"), rest_.size())); }

    std::string_view rest_;
};

// Advances `text` past the TILT line, and returns that line's value in lower case.
std::string skipHeader(std::string_view& text) {
    constexpr std::string_view kKey = "tilt=", kByteOrderMark = "\xef\xbb\xbf";
    if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    while (!text.empty()) {
        const size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);
        std::string line = lowerCase(text.substr(0, end + 1));
        text.remove_prefix(end + 1);
        std::erase_if(line, [](unsigned char letter) { return letter <= ' '; });
        if (line.starts_with(kKey)) return line.substr(kKey.size());
    }
    refuse("it is not an IES file in ASCII or UTF-8: it has no TILT line");
}

// Type B measures up and across from the beam's axis. Shifted by 90 degrees, its table can be looked up like type C's.
LightProfile fromTypeB(LightProfile table) {
    const bool symmetric = table.horizontalDegrees.front() == 0;
    const float minUp = table.verticalDegrees.front();
    for (float& angle : table.horizontalDegrees) angle = 45 + angle / 2;
    LightProfile profile{.peakCandela = table.peakCandela};
    for (int v = 0; v <= 90; ++v) profile.verticalDegrees.push_back(float(v));
    for (int h = 0; h <= 360; h += 5) {
        profile.horizontalDegrees.push_back(float(h));
        for (const float v : profile.verticalDegrees) {
            const float radius = std::sin(glm::radians(v)), turn = glm::radians(float(h));
            const float up = glm::degrees(std::atan2(radius * std::cos(turn), std::cos(glm::radians(v))));
            const float across = -glm::degrees(std::asin(radius * std::sin(turn)));
            const float column = 45 + (symmetric ? std::abs(across) : across) / 2;
            const bool listed = column >= table.horizontalDegrees.front() && column <= table.horizontalDegrees.back();
            profile.shares.push_back(listed ? table.shareAt(minUp == 0 ? std::abs(up) : up, column) : 0);
        }
    }
    return profile;
}

}  // namespace

Result<LightProfile> parseIes(std::string_view text) {
    return attempt([&] {
        const std::string tilt = skipHeader(text);
        NumberReader numbers(text);
        if (tilt == "include") {
            numbers.next("tilt geometry");
            numbers.several(2 * numbers.count("count of tilt angles"), "tilt table");
        }
        numbers.several(2, "lamps and lumens");
        float multiplier = numbers.next("candela multiplier");
        const size_t verticals = numbers.count("count of vertical angles"),
                     horizontals = numbers.count("count of horizontal angles");
        const float type = numbers.next("photometric type");
        if (type != 1 && type != 2) refuse("its photometric type is {}; Kiln reads 1 (C) and 2 (B)", type);
        numbers.several(4, "units and size");
        multiplier *= numbers.next("ballast factor");
        numbers.several(2, "generation type and watts");

        LightProfile profile;
        profile.verticalDegrees = numbers.angles(verticals, "vertical angles");
        profile.horizontalDegrees = numbers.angles(horizontals, "horizontal angles");
        profile.shares = numbers.several(verticals * horizontals, "candela values");
        // Commas separate numbers, so decimal commas would otherwise be misread silently.
        if (numbers.hasMore() && text.find(',') != std::string_view::npos)
            refuse("it has more numbers than its tables hold; if it has decimal commas, make them points");
        const float peak = *std::max_element(profile.shares.begin(), profile.shares.end());
        for (float& value : profile.shares) value = peak > 0 ? std::max(value / peak, 0.0f) : 0;
        profile.peakCandela = peak * multiplier;
        return type == 1 ? profile : fromTypeB(std::move(profile));
    });
}

}  // namespace kiln
