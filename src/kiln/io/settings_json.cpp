#include "kiln/io/settings_json.hpp"

#include <nlohmann/json.hpp>

namespace kiln {
namespace {

// Calls `visit(key, setting)` for each setting, so that reading and writing cannot drift apart.
template <class Settings, class Visit>
void forEachSetting(Settings& settings, Visit visit) {
    visit("quality", settings.quality);
    visit("size", settings.atlas.pageSize);
    visit("texelsPerMetre", settings.atlas.texelsPerMetre);
    visit("maxPage", settings.atlas.maxPageSize);
    visit("keepUv", settings.atlas.keepUvs);
    visit("shareMeshes", settings.atlas.shareMeshes);
    visit("samples", settings.samples);
    visit("bounces", settings.bounces);
    visit("seed", settings.seed);
    visit("reference", settings.reference);
    visit("denoise", settings.denoiser);
    visit("directional", settings.directional);
    visit("contactOcclusion", settings.contactOcclusionMetres);
    visit("probeSpacing", settings.probeSpacingMetres);
}

template <class T>
Json toJson(const T& value) {
    if constexpr (std::is_enum_v<T>) {
        return namesOf(value)[size_t(value)];
    } else if constexpr (std::is_same_v<T, bool>) {
        return value ? Json(true) : Json();
    } else if constexpr (std::is_arithmetic_v<T>) {
        return value;
    } else {
        return value ? toJson(*value) : Json();
    }
}

template <class T>
void fromJson(const Field& field, T& value) {
    if constexpr (std::is_enum_v<T>) {
        value = T(field.choice(namesOf(value)));
    } else if constexpr (std::is_same_v<T, bool>) {
        value = field.flag();
    } else if constexpr (std::is_integral_v<T>) {
        value = T(field.whole());
    } else if constexpr (std::is_floating_point_v<T>) {
        value = T(field.number());
    } else {
        fromJson(field, value.emplace());
    }
}

}  // namespace

Json settingsToJson(const BakeSettings& settings) {
    Json json = Json::object();
    forEachSetting(settings, [&](const char* key, const auto& setting) {
        if (Json value = toJson(setting); !value.is_null()) json[key] = std::move(value);
    });
    return json;
}

BakeSettings settingsFromJson(const Field& json) {
    BakeSettings settings;
    forEachSetting(settings, [&](const char* key, auto& setting) {
        if (json[key]) fromJson(json[key], setting);
    });
    return settings;
}

}  // namespace kiln
