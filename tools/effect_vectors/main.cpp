// Prints, as JSON, what src/kiln/effects gives for a spread of inputs. The web adapters' tests hold their copy to it.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "kiln/effects/fire.hpp"
#include "kiln/effects/flame.hpp"
#include "kiln/effects/glitter.hpp"
#include "kiln/effects/light_pool.hpp"

namespace kiln {
namespace {

using Json = nlohmann::json;

Json listOf(dvec3 v) { return {v.x, v.y, v.z}; }

// It is snuffed at 1 s, kindled again while it dies, and snuffed for good at 4 s.
Json historyOf(FireKind kind, uint32_t id) {
    constexpr float kMaxHeight = 2;
    Fire fire = makeFire(kind, id, {3, 1, -2});
    fire.metresPerSecond = {0.25f, 0, -0.5f};
    Wind wind{{2, 0, 1}, 0.6f};
    Json moments;
    for (int step = 0; step < 60; ++step) {
        const double seconds = wind.timeSeconds = step / 8.0;
        if (step == 8 || step == 32) snuff(fire, seconds);
        if (step == 13) kindle(fire, seconds);
        Json& moment = moments.emplace_back(Json{{"seconds", seconds}, {"gain", brightnessOverMean(fire, seconds)}});
        if (step == 8 || step == 13 || step == 32) moment["action"] = step == 13 ? "kindle" : "snuff";
        moment["events"] = Json::array();
        listenToFires({&fire, 1}, seconds - 0.125, seconds,
                      [&](const Fire&, FireEvent event) { moment["events"].push_back(int(event)); });
        if (const std::optional<Flame> f = flameOf(fire, wind, kMaxHeight, dvec3(0))) {
            moment["quads"] = kernel::quadCount(*f);
            moment["flame"] = {f->foot.x,  f->foot.y, f->foot.z, f->tag >> 16,   f->lean.x, f->lean.y,
                               f->took,    f->coals,  f->nits.r, f->nits.g,      f->nits.b, f->bedMetres,
                               f->tongues, f->embers, f->wide,   f->tag & 0xffff};
        }
    }
    return {{"kind", namesOf(kind).at(size_t(kind))},
            {"id", id},
            {"foot", listOf(fire.foot)},
            {"metresPerSecond", listOf(fire.metresPerSecond)},
            {"wind", {{"metresPerSecond", listOf(wind.metresPerSecond)}, {"gust", wind.gust}}},
            {"maxHeight", kMaxHeight},
            {"centre", listOf(fire.light().position)},
            {"radius", fire.light().radius},
            {"moments", moments}};
}

// An eye goes along a row of fires, some of which go out for a while.
Json walkPastFires() {
    LightPool pool(4, 1);
    Json steps;
    for (uint32_t step = 0; step < 150; ++step) {
        const dvec3 eye(0.13 * step, 1.5, 0);
        std::vector<LightPool::Contender> fires;
        Json& now = steps.emplace_back();
        for (uint32_t i = 0; i < 20; ++i) {
            fires.push_back({i, dvec3(i, 0, 0), (step / 9 + i) % 7 == 0 ? 0.0f : float(1 + i % 3)});
            now["scores"].push_back(fires.back().candela / std::pow(glm::distance(fires.back().position, eye), 2));
        }
        if (step % 100 != 0) now["elapsed"] = 0.06;
        for (const LightPool::Lit& lit : step % 100 != 0 ? pool.update(fires, eye, 0.06) : pool.reset(fires, eye))
            now["lit"].push_back({lit.contender, lit.weight});
    }
    return steps;
}

Json patternOf(const Glitter& glitter) {
    const auto alphasOf = [](const Image<Rgba8>& image) {
        Json alphas;
        for (const Rgba8& pixel : image.pixels) alphas.push_back(pixel.a);
        return alphas;
    };
    return {{"extras",
             {{"kiln_glitter", glitter.scale},
              {"kiln_glitter_flecks", glitter.flecks},
              {"kiln_glitter_sparkle_amount", glitter.sparkleAmount},
              {"kiln_glitter_speed", glitter.speed}}},
            {"tiles", {fleckTile(glitter), sparkleTile(glitter)}},
            {"flecks", alphasOf(makeFleckTexture(glitter))},
            {"sparkles", alphasOf(makeSparkleTexture(glitter))}};
}

Json allVectors() {
    Json vectors{
        {"pool", walkPastFires()},
        {"periods", {kernel::kFlamePeriodSeconds, kernel::kGlitterPeriodSeconds}},
        {"patterns", {patternOf({}), patternOf({.scale = 3, .flecks = 200, .sparkleAmount = 30, .speed = 0.5f})}}};
    for (uint32_t kind = 0; kind < namesOf(FireKind()).size(); ++kind)
        vectors["fires"].push_back(historyOf(FireKind(kind), 7 + 31 * kind));
    for (const GlitterNumber& number : kGlitterNumbers)
        vectors["glitterNumbers"].push_back({Glitter().*number.member, number.least, number.most});
    return vectors;
}

}  // namespace
}  // namespace kiln

int main() try {
    fmt::print("{}\n", kiln::allVectors().dump());
    return 0;
} catch (...) {
    return 1;
}
