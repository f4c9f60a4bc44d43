// How fires behave, and who gets a real light.

#include "kiln/effects/fire.hpp"

#include <gmock/gmock.h>

#include "kiln/effects/flame.hpp"
#include "kiln/effects/light_pool.hpp"
#include "support/arbitrary.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

using testing::ElementsAre;

TEST(Fires, EachKindHasItsFigures) {
    const std::array<std::array<float, 6>, 6> wanted{{{0.013f, 0.10f, 0.04f, 0, 1, 1},
                                                      {0.04f, 0.05f, 0.12f, 0, 1, 8},
                                                      {0.10f, 0.30f, 0.35f, 2, 1, 20},
                                                      {0.34f, 0.15f, 1.1f, 3, 1, 100},
                                                      {0.8f, 0.20f, 0.7f, 5, 6, 250},
                                                      {3, 0.25f, 2, 8, 9, 2000}}};
    for (size_t kind = 0; kind < wanted.size(); ++kind) {
        const Fire f = makeFire(FireKind(kind), 0, {1, 2, 3});
        EXPECT_THAT((std::array{f.bedMetres, f.flickerDepth, f.heightMetres, f.sparksPerSecond, float(f.tongues),
                                luminance(f.intensity)}),
                    testing::Pointwise(testing::FloatEq(), wanted[kind]));
        EXPECT_EQ(f.light().position, dvec3(1, 2 + double(f.heightMetres / 2), 3));
        EXPECT_TRUE(isNear(f.intensity / f.intensity.r, blackbody(1900), 1e-5f));
    }
    EXPECT_EQ(Fire().flickerDepth, 0.15f);
}

TEST(Fires, AreTheColourOfABlackbody) {
    EXPECT_TRUE(isNear(blackbody(2700), {1, 0.42f, 0.10f}, 0, 0.012f));
    EXPECT_TRUE(isNear(blackbody(6500), {1, 0.94f, 0.99f}, 0, 0.012f));
}

TEST(Fires, FlickerByTwoSinesAboutTheirMean) {
    Fire fire = makeFire(FireKind::Brazier, 0, dvec3(0));
    fire.bedMetres = 0.25f;
    EXPECT_EQ(flickerHertz(0.25f), 3);
    float least = 1, most = 0, sum = 0;
    for (const float t : steps(0, 10, 0.002f)) {
        const float w = (std::sin(2 * kPi * 3 * t) + std::sin(2 * kPi * 1.7f * 3 * t)) / 2;
        ASSERT_NEAR(flicker(fire, t), 1 - 0.15f * (1 - w), 1e-4);
        least = std::min(least, flicker(fire, t));
        most = std::max(most, flicker(fire, t));
        sum += brightnessOverMean(fire, t);
    }
    EXPECT_NEAR(most - least, 0.3, 0.005);
    EXPECT_NEAR(sum / 5000, 1, 0.001);
    fire.flickerDepth = 3;
    EXPECT_EQ(flicker(fire, 0), 0.5f);
}

TEST(Fires, KindleAndDieAndTheHostHears) {
    std::array fires{makeFire(FireKind::Campfire, 0, dvec3(0))};
    Fire& fire = fires[0];
    const auto heard = [&](double from, double to) {
        std::vector<FireEvent> events;
        listenToFires(fires, from, to, [&](const Fire&, FireEvent event) { events.push_back(event); });
        return events;
    };
    EXPECT_EQ(caught(fire, -1e9), 1);
    EXPECT_THAT(heard(-1e9, 1e9), ElementsAre());

    snuff(fire, 1);
    EXPECT_NEAR(caught(fire, 1.6), 0.5, 1e-6);
    EXPECT_EQ(caught(fire, 2.2), 0);
    EXPECT_GT(flameOf(fire, {.timeSeconds = 4}, 1).value().coals, 0.5);
    EXPECT_FALSE(flameOf(fire, {.timeSeconds = 30}, 1));
    EXPECT_THAT(heard(0, 2.1), ElementsAre(FireEvent::Snuffed));
    EXPECT_THAT(heard(2.1, 2.3), ElementsAre(FireEvent::Out));

    kindle(fire, 40);
    EXPECT_EQ(caught(fire, 40), 0);
    EXPECT_NEAR(caught(fire, 40.3), 0.85, 1e-5);
    EXPECT_EQ(caught(fire, 40.601), 1);
    EXPECT_THAT(heard(39, 40.59), ElementsAre(FireEvent::Kindled));
    EXPECT_THAT(heard(40.59, 40.61), ElementsAre(FireEvent::Caught));

    snuff(fire, 50);
    const float dying = caught(fire, 50.7);
    kindle(fire, 50.7);
    EXPECT_NEAR(caught(fire, 50.7), dying, 1e-4);
    EXPECT_EQ(caught(fire, 51.3), 1);
}

TEST(Fires, LeanInTheWindThatTheyFeel) {
    EXPECT_NEAR(glm::degrees(tiltRadians(3, 0.34f)), 59.8, 0.05);
    EXPECT_NEAR(glm::degrees(tiltRadians(1, 0.2f)), 47.5, 0.05);
    EXPECT_NEAR(glm::degrees(tiltRadians(90, 0.2f)), 70, 1e-3);
    EXPECT_EQ(tiltRadians(0, 0.2f), 0);

    Fire fire = makeFire(FireKind::Brazier, 0, dvec3(0));
    const float sine = std::sin(tiltRadians(3, 0.34f));
    EXPECT_EQ(leanOf(fire, {{0, 0, 3}, 0, 5}), vec2(0, sine));
    EXPECT_NE(leanOf(fire, {{0, 0, 3}, 0.5f, 5}), leanOf(fire, {{0, 0, 3}, 0.5f, 6}));
    fire.metresPerSecond = {3, 0, 0};
    EXPECT_EQ(leanOf(fire, {}), vec2(-sine, 0));
    EXPECT_EQ(leanOf(fire, {{3, 0, 0}}), vec2(0));
}

TEST(Fires, GiveFiniteResultsForAnyInput) {
    EXPECT_TRUE(rc::check([] {
        Fire fire = makeFire(FireKind::Brazier, 0, dvec3(0));
        for (float* value : {&fire.bedMetres, &fire.heightMetres, &fire.flickerDepth, &fire.phaseRadians,
                             &fire.sparksPerSecond, &fire.metresPerSecond.x})
            *value = anyFloat();
        snuff(fire, anyFloat());
        if (*rc::gen::arbitrary<bool>()) kindle(fire, anyFloat());
        const Wind wind{{anyFloat(), 0, anyFloat()}, anyFloat(), anyFloat()};
        RC_ASSERT(isFinite(
            vec4(leanOf(fire, wind), brightnessOverMean(fire, wind.timeSeconds), glowOfCoals(fire, wind.timeSeconds))));
        RC_ASSERT(isFinite(blackbody(anyFloat())));
        if (const auto flame = flameOf(fire, wind, 2))
            RC_ASSERT(isFinite(vec4(flame->nits, kernel::reachMetres(*flame, 2))));
    }));
}

using Contenders = std::vector<LightPool::Contender>;

std::map<uint32_t, float> weightsById(std::span<const LightPool::Lit> lit, const Contenders& contenders) {
    std::map<uint32_t, float> weights;
    for (const LightPool::Lit& light : lit) weights[contenders.at(light.contender).id] += light.weight;
    return weights;
}

TEST(Pool, SeatsTheBestSixteenWithTiesById) {
    Contenders fires;
    for (uint32_t id = 3000; id-- > 0;) fires.push_back({id, {2, 0, 0}, 4});
    fires.push_back({5000, {0, 4, 0}, 17});
    fires.push_back({5001, {0, NAN, 0}, 99});
    LightPool pool;
    const std::map<uint32_t, float> weights = weightsById(pool.reset(fires, dvec3(0)), fires);
    ASSERT_EQ(weights.size(), 16u);
    EXPECT_EQ(weights.at(5000) + weights.at(0) + weights.at(14), 3);
}

TEST(Pool, AChallengerMustBeClearlyBetterAndFadesAcross) {
    Contenders fires{{1, {1, 0, 0}, 1}, {2, {1, 0, 0}, 0.5f}};
    LightPool pool(1);
    pool.reset(fires, dvec3(0));
    const auto after = [&](double seconds) { return weightsById(pool.update(fires, dvec3(0), seconds), fires); };
    fires[1].candela = 1.14f;
    EXPECT_EQ(after(1).size(), 1u);
    fires[1].candela = 1.16f;
    EXPECT_EQ(after(0.1).at(2), 0);
    EXPECT_NEAR(after(0.07).at(1), 0.8, 1e-6);
    EXPECT_NEAR(after(0.27).at(2), 0.34 / 0.35, 1e-6);
    EXPECT_THAT(after(0.011), ElementsAre(std::pair(2u, 1.0f)));
}

TEST(Pool, HandOversAreSmoothWhereverTheEyeGoes) {
    EXPECT_TRUE(rc::check([] {
        constexpr double kStep = 0.05;
        Contenders fires;
        for (uint32_t id = 0; id < 60; ++id)
            fires.push_back({id, anyDirection() * anyBetween(1, 30), anyBetween(1, 100)});
        LightPool pool;
        dvec3 eye(0);
        std::map<uint32_t, float> before = weightsById(pool.reset(fires, eye), fires);
        for (int frame = 0; frame < 130; ++frame) {
            if (frame < 40) eye += anyDirection() * anyBetween(0, 6);
            std::rotate(fires.begin(), fires.begin() + 7, fires.end());
            const std::span<const LightPool::Lit> lit = pool.update(fires, eye, kStep);
            std::map<uint32_t, float> now = weightsById(lit, fires);
            std::array<float, 16> seats{};
            for (const LightPool::Lit& light : lit) seats.at(light.seat) += light.weight;
            RC_ASSERT(now.size() == lit.size() && lit.size() <= 20u);
            RC_ASSERT(std::ranges::all_of(seats, [](float sum) { return std::abs(sum - 1) < 1e-6f; }));
            RC_ASSERT(std::ranges::all_of(
                fires, [&](const auto& f) { return std::abs(now[f.id] - before[f.id]) <= kStep / 0.35 + 1e-5; }));
            before = now;
        }
        double weakestSeated = kInfinity, bestLeftOut = 0;
        for (const LightPool::Contender& fire : fires) {
            const double score = fire.candela / glm::dot(fire.position - eye, fire.position - eye);
            before[fire.id] == 1 ? weakestSeated = std::min(weakestSeated, score)
                                 : bestLeftOut = std::max(bestLeftOut, score);
        }
        RC_ASSERT(bestLeftOut < 1.15 * weakestSeated);
    }));
}

}  // namespace
}  // namespace kiln::test
