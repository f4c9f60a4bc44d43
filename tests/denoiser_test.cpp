#include "kiln/filter/denoiser.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

// A room with a window, lit by the sky alone: nearly all noise.
std::vector<vec3> bakeRoom(const std::function<void(BakeSettings&)>& adjust, uint64_t* rays = nullptr) {
    Stage stage;
    Mesh room = shapes::insideOut(shapes::box(vec3(0), {2, 1, 1}));
    room.indices.erase(room.indices.begin(), room.indices.begin() + 3);
    stage.put(room, matte(0.5f));
    // A sky would get a portal, and leave too little noise.
    stage.put(shapes::insideOut(shapes::box(vec3(0), vec3(4))), matte(0, 1)).receives = false;
    stage.settings.samples = 32;
    adjust(stage.settings);
    stage.bake(64);
    if (rays) *rays = stage.baked.statistics.rays;
    std::vector<vec3> lux;
    for (const float x : steps(-1.95f, 2, 0.1f)) {
        for (const float across : steps(-0.95f, 1, 0.1f)) {
            lux.push_back(stage.lux({x, -1, across}, kUp));
            lux.push_back(stage.lux({x, across, 1}, {0, 0, -1}));
        }
    }
    return lux;
}

struct Comparison {
    double meanRatio, relativeError;
};

std::vector<vec3> bakeReference(uint32_t seed) {
    return bakeRoom([seed](BakeSettings& s) {
        s.reference = true;
        s.samples = 1024;
        s.seed = seed;
    });
}

// The differences from two independent references are multiplied, so that their own noise does not count as error.
Comparison againstReference(const std::vector<vec3>& lux) {
    static const std::vector<vec3> kFirst = bakeReference(101), kSecond = bakeReference(102);
    double sum = 0, referenceSum = 0, squares = 0;
    for (size_t i = 0; i < lux.size(); ++i) {
        const double own = lux[i].g, first = kFirst[i].g, second = kSecond[i].g, reference = (first + second) / 2;
        sum += own;
        referenceSum += reference;
        squares += (own - first) * (own - second) / (reference * reference);
    }
    return {sum / referenceSum, std::sqrt(squares / double(lux.size()))};
}

// Over several seeds, since one says little about the error.
Comparison withDenoiser(Denoiser denoiser) {
    constexpr uint32_t kSeeds = 4;
    Comparison pooled{};
    for (uint32_t seed = 0; seed < kSeeds; ++seed) {
        const Comparison one = againstReference(bakeRoom([=](BakeSettings& s) {
            s.denoiser = denoiser;
            s.seed = seed;
        }));
        pooled.meanRatio += one.meanRatio / kSeeds;
        pooled.relativeError = std::hypot(pooled.relativeError, one.relativeError / std::sqrt(kSeeds));
    }
    return pooled;
}

TEST(Denoiser, CutsTheErrorAndKeepsTheMean) {
    const Comparison raw = withDenoiser(Denoiser::None), filtered = withDenoiser(Denoiser::Builtin);
    EXPECT_LT(filtered.relativeError, raw.relativeError / 2.5);
    EXPECT_NEAR(filtered.meanRatio, raw.meanRatio, 0.01);
    EXPECT_NEAR(filtered.meanRatio, 1, 0.02);
}

bool lacksOidn() { return !std::getenv("KILN_OIDN_LIBRARY") && !loadOidn(); }

TEST(Denoiser, OpenImageDenoiseCutsTheErrorAndKeepsTheMean) {
    if (lacksOidn()) GTEST_SKIP() << "Open Image Denoise is not installed";
    const Comparison raw = withDenoiser(Denoiser::None), filtered = withDenoiser(Denoiser::Oidn);
    EXPECT_LT(filtered.relativeError, raw.relativeError / 2.5);
    EXPECT_NEAR(filtered.meanRatio, raw.meanRatio, 0.01);
    EXPECT_NE(filtered.relativeError, withDenoiser(Denoiser::Builtin).relativeError);
}

TEST(Denoiser, OpenImageDenoiseCarriesNoLightUnderAWall) {
    if (lacksOidn()) GTEST_SKIP() << "Open Image Denoise is not installed";
    Stage stage;
    stage.put(shapes::floor(2), matte(0.5f));
    const Mesh hut = shapes::box(vec3(0), vec3(0.6f)), room = shapes::insideOut(shapes::box(vec3(0), vec3(0.45f)));
    stage.put(hut, matte(0.5f));
    stage.put(room, matte(0.5f));
    stage.scene.sky.radianceNits = vec3(1);
    stage.settings.denoiser = Denoiser::Oidn;
    stage.bake(96);
    ASSERT_GT(stage.lux({1, 0, 0}, kUp).g, 2);
    for (const float x : steps(-0.44f, 0.45f, 0.04f)) {
        for (const float z : {-0.44f, 0.0f, 0.44f}) EXPECT_LT(stage.lux({x, 0, z}, kUp).g, 1e-4f) << x << ' ' << z;
    }
}

TEST(Presets, EachIsCleanerAndDearerThanTheLast) {
    double lastError = 1;
    uint64_t lastRays = 0;
    for (const Quality quality : {Quality::Draft, Quality::Normal, Quality::Final}) {
        uint64_t rays = 0;
        const double error =
            againstReference(bakeRoom([quality](BakeSettings& s) { s = {quality}; }, &rays)).relativeError;
        EXPECT_LT(error, std::exchange(lastError, error));
        EXPECT_GT(rays, std::exchange(lastRays, rays));
    }
}

TEST(AdaptiveSampling, GivesFineTexelsFewerPathsUnlessTheUserHasSetTheLimit) {
    // A tile sees a few sunlit boxes and nothing else, so none of its texels converges.
    Stage stage;
    stage.put(shapes::floor(0.1f), matte(0));
    for (int i = 0; i < 5; ++i) stage.put(shapes::box({i - 2, 3, i % 2}, vec3(0.3f)), matte(0.9f)).receives = false;
    stage.sun(glm::normalize(vec3(0, -1, 3)), 100);
    // Buried ground takes no texels, but sets the default density at 32 a metre.
    stage.put(shapes::floor(8, {0, 0, -30}), matte(0));
    stage.put(shapes::box({0, 0, -30}, {9, 0.1f, 9}), matte(0)).receives = false;
    const auto raysPerTexel = [&](float texelsPerMetre, std::optional<uint32_t> samples) {
        stage.settings.samples = samples;
        stage.settings.atlas.texelsPerMetre = texelsPerMetre;
        stage.bake({});
        return double(stage.baked.statistics.rays) / double(stage.baked.statistics.texels);
    };
    EXPECT_GT(raysPerTexel(64, {}), 256);
    EXPECT_NEAR(raysPerTexel(256, {}), 80, 16);
    EXPECT_GT(raysPerTexel(256, 256), 256);
}

TEST(AdaptiveSampling, StopsEarlyWhereThereIsNoNoise) {
    Stage stage;
    stage.put(shapes::floor(1), matte(0.5f));
    stage.scene.sky.radianceNits = vec3(1);
    stage.bake(32);
    EXPECT_LT(stage.baked.statistics.rays, 64 * stage.baked.statistics.texels);
    stage.settings.reference = true;
    stage.bake(32);
    EXPECT_EQ(stage.baked.statistics.rays, 256 * stage.baked.statistics.texels);
}

}  // namespace
}  // namespace kiln::test
