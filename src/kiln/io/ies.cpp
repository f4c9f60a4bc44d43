#include "kiln/io/ies.hpp"

#include <charconv>

#include "kiln/core/math.hpp"

namespace kiln {
namespace {

class Numbers {
public:
    explicit Numbers(std::string_view text) : rest_(text) {}

    float next(const char* what) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n,+"), rest_.size()));
        if (rest_.empty()) refuse("it is cut short, at its {}", what);
        float value = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        if (error != std::errc() || !std::isfinite(value)) refuse("expected a number for its {}", what);
        rest_.remove_prefix(size_t(end - rest_.data()));
        return value;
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
    std::string_view rest_;
};

// Type B measures up and across from the beam's axis. Shifted by 90 degrees, its table can be looked up like type C's.
LightProfile fromTypeB(LightProfile table) {
    const bool symmetric = table.horizontalDegrees.front() == 0;
    const float leastUp = table.verticalDegrees.front();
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
            profile.shares.push_back(listed ? table.shareAt(leastUp == 0 ? std::abs(up) : up, column) : 0);
        }
    }
    return profile;
}

}  // namespace

Result<LightProfile> parseIes(std::string_view text) {
    return attempt([&] {
        const size_t tilt = text.starts_with("TILT") ? 0 : text.find("\nTILT");
        if (tilt == std::string_view::npos) refuse("it is not an IES file: it has no TILT line");
        const size_t body = std::min(text.find('\n', tilt + 1), text.size());
        Numbers numbers(text.substr(body));
        if (text.substr(tilt, body - tilt).find("INCLUDE") != std::string_view::npos) {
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
        const float peak = *std::max_element(profile.shares.begin(), profile.shares.end());
        for (float& share : profile.shares) share = peak > 0 ? std::max(share / peak, 0.0f) : 0;
        profile.peakCandela = peak * multiplier;
        return type == 1 ? profile : fromTypeB(std::move(profile));
    });
}

}  // namespace kiln
