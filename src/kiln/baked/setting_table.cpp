#include "kiln/baked/setting_table.hpp"

#include "kiln/baked/reflections.hpp"
#include "kiln/core/spelling.hpp"
#include "kiln/kernel/path.h"

namespace kiln {
namespace {

using enum Setting::Affects;
using Type = Setting::Type;

// `Find` is a lambda that returns a reference to the member, which is a T or an optional T.
template <class Find>
Setting::Member describe(Find /*find*/) {
    using T = typename decltype(std::optional(Find()(std::declval<BakeSettings&>())))::value_type;
    Setting::Member member{std::is_same_v<T, bool> ? Type::Switch : std::is_integral_v<T> ? Type::Whole : Type::Number};
    if constexpr (std::is_enum_v<T>) {
        constexpr auto kNames = namesOf(T());
        member = {Type::Choice, {kNames.begin(), kNames.end()}};
    }
    member.get = [](BakeSettings settings) {
        const std::optional<T> value = Find()(settings);
        return value ? std::optional(static_cast<double>(*value)) : std::nullopt;
    };
    member.set = [](BakeSettings& settings, double value) { Find()(settings) = static_cast<T>(value); };
    return member;
}

#define KILN_MEMBER(name) describe([](BakeSettings & settings) -> auto& { return settings.name; })

constexpr double kAboveZero = std::numeric_limits<float>::min(), kFinite = std::numeric_limits<float>::max();

}  // namespace

std::span<const Setting> settingTable() {
    static const std::vector<Setting> kTable{
        {"bounces", "N", "Light", Light, KILN_MEMBER(bounces), 0, kernel::kMaxBounces,
         "Limit how often light bounces; 0 is direct light alone. Default: no limit"},
        {"size", "N", "Resolution", Layout, KILN_MEMBER(atlas.pageSize), 1, kMaxImageSide,
         "Fit the lightmap into one NxN texture, so that you know its memory cost"},
        {"texels-per-metre", "D", "Resolution", Layout, KILN_MEMBER(atlas.texelsPerMetre), kAboveZero, kFinite,
         "One density everywhere, whatever the light, on as many textures as that takes"},
        {"max-page", "N", "Resolution", Layout, KILN_MEMBER(atlas.maxPageSize), 1, kMaxImageSide,
         "The largest texture to make, without --size. Default: 2048"},
        {"keep-uv", nullptr, "Resolution", Layout, KILN_MEMBER(atlas.keepUvs), 0, 1,
         "Use lightmap UVs that you made yourself, from TEXCOORD_1"},
        {"share-meshes", nullptr, "Resolution", Layout, KILN_MEMBER(atlas.shareMeshes), 0, 1,
         "Keep repeated meshes shared, for a smaller file. The engine must offset each one's UVs"},
        {"keep-triangles", nullptr, "Resolution", Layout, KILN_MEMBER(atlas.keepTriangles), 0, 1,
         "Add no triangles. Thin walls may then leak, and both sides of a face show one light"},
        {"gpu-pages", nullptr, "Resolution", Layout, KILN_MEMBER(atlas.gpuPages), 0, 2,
         "Also store the lightmap in a form that takes a quarter of the GPU memory: for desktops, phones or both"},
        {"quality", nullptr, "Quality", Light, KILN_MEMBER(quality), 0, 2,
         "Trade time for less noise and sharper shadows. Default: normal"},
        {"samples", "N", "Quality", Light, KILN_MEMBER(samples), 1, BakeSettings::kMaxSamples,
         "The most light paths for a texel, in place of the preset's. Raise it against blotches"},
        {"seed", "N", "Quality", Light, KILN_MEMBER(seed), 0, kNone,
         "Use other random numbers, to tell noise from real detail. Default: 0"},
        {"reference", nullptr, "Quality", Light, KILN_MEMBER(reference), 0, 1,
         "Plain path tracing with no cache or filter: slow and noisy, to check a bake against"},
        {"denoise", nullptr, "Quality", Light, KILN_MEMBER(denoiser), 0, 2,
         "How to remove noise. oidn needs Open Image Denoise 2. Default: builtin"},
        {"directional", nullptr, "More maps", Light, KILN_MEMBER(directional), 0, 1,
         "Also store where light comes from, so that normal maps show in baked light"},
        {"contact-occlusion", "METRES", "More maps", Light, KILN_MEMBER(contactOcclusionMetres), kAboveZero, kFinite,
         "Also store ambient occlusion within that distance, to darken corners further"},
        {"probe-spacing", "METRES", "More maps", Probes, KILN_MEMBER(probeSpacingMetres), 0, kFinite,
         "The gap between the probes that light moving objects; 0 bakes none. Default: suits the scene"},
        {"reflections", "N", "More maps", Nothing, KILN_MEMBER(reflections), 0, BakedReflections::kMaxProbes,
         "How many reflection probes to place; 0 bakes no reflections. Default: as many as glossy surfaces need"},
    };
    return kTable;
}

void Setting::parse(std::string_view text, BakeSettings& settings) const {
    switch (member.type) {
        case Type::Switch: return member.set(settings, parseSwitch(text) ? 1 : 0);
        case Type::Whole: return member.set(settings, parseWhole(text, uint32_t(least), uint32_t(most)));
        case Type::Number: return member.set(settings, parseNumber(text));
        case Type::Choice: return member.set(settings, double(parseChoice(text, member.choices)));
    }
}

bool haveSame(Setting::Affects part, const BakeSettings& a, const BakeSettings& b) {
    return std::ranges::all_of(settingTable(), [&](const Setting& setting) {
        return setting.affects != part || setting.member.get(a) == setting.member.get(b);
    });
}

Status validate(const BakeSettings& settings) {
    constexpr ErrorKind kWrong = ErrorKind::BadArgument;
    for (const Setting& setting : settingTable()) {
        const double value = setting.member.get(settings).value_or(setting.least);
        if (value >= setting.least && value <= setting.most) continue;
        if (setting.most < kFinite)
            return fail(kWrong, "{} must be {} to {}, not {}", setting.flag, setting.least, setting.most, value);
        return fail(kWrong, "{} must be a {}, not {:g}", setting.flag,
                    setting.least > 0 ? "positive number" : "number from 0 up", value);
    }
    const AtlasSettings& atlas = settings.atlas;
    if (atlas.pageSize && atlas.texelsPerMetre) return fail(kWrong, "give a page size or texels a metre, not both");
    if (atlas.keepUvs && atlas.shareMeshes) return fail(kWrong, "UVs can be kept, or meshes shared, but not both");
    if (atlas.gpuPages && atlas.keepUvs)
        return fail(kWrong, "gpu-pages needs charts that share no block of texels, so it cannot keep UVs");
    if (const int side = atlas.pageSize.value_or(atlas.maxPageSize); atlas.gpuPages && side % kBlockSide != 0)
        return fail(kWrong, "gpu-pages needs a page size that is a multiple of {}, not {}", kBlockSide, side);
    if (settings.reference && settings.denoiser == Denoiser::Oidn)
        return fail(kWrong, "a reference bake has no denoiser");
    return {};
}

}  // namespace kiln
