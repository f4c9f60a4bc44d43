// After any chain of edits, --from is within the preset's noise of a full bake.
#include <random>

#include "kiln/io/gltf/container_writer.hpp"
#include "kiln/kernel/path.h"
#include "kiln/scene/transform.hpp"
#include "support/program.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

// Of the normal preset.
constexpr float kPresetNoise = 0.03f;

// Differences between two bakes, for each kind of stored value.
class Gaps {
public:
    void add(const std::string& kind, float gap) { gaps_[kind].push_back(gap); }

    // As a share of what is wanted, plus `floor`.
    void addLight(const std::string& kind, vec3 got, vec3 want, float floor = 0) {
        add(kind, kernel::brightnessOf(glm::abs(got - want)) / (kernel::brightnessOf(want) + floor + 1e-6f));
    }

    void expectNoise(size_t kinds) const {
        EXPECT_EQ(gaps_.size(), kinds);
        for (const auto& [kind, gaps] : gaps_) {
            double squares = 0;
            for (const float gap : gaps) squares += gap * gap;
            EXPECT_LT(std::sqrt(squares / double(gaps.size())), kPresetNoise) << kind;
            EXPECT_LT(std::ranges::max(gaps), 4 * kPresetNoise) << kind;
        }
    }

private:
    std::map<std::string, std::vector<float>> gaps_;
};

// Each bake is from the one before.
class Chains : public Program {
protected:
    Chains() { file = {}; }

    Json& node(uint32_t index) { return file.json()["nodes"][index]; }
    Json& light(uint32_t index) { return file.json()["extensions"]["KHR_lights_punctual"]["lights"][index]; }
    static void scale(Json& number, double factor) { number = number.get<double>() * factor; }
    void move(uint32_t index, dvec3 step) {
        Json& at = node(index)["translation"];
        for (int axis = 0; axis < 3; ++axis) at[axis] = at[axis].get<double>() + step[axis];
    }

    void bakeWith(const std::string& arguments) {
        file.save(path("in.glb"));
        ASSERT_EQ(run(fmt::format("bake in.glb --device cpu {} {}", flags, arguments)), 0) << err;
    }
    void rebake() { bakeWith("-o out.glb --from out.glb --report report.json"); }
    double kept() const { return Json::parse(textIn("report.json"))["kept"]["texels"]; }
    BakedLighting lightingIn(const char* name) const { return readGltf(path(name)).value().lighting.value(); }

    // Over the first object, but for where the others stand on it, and at the probes.
    Gaps gapsFromAFullBake() {
        bakeWith("-o full.glb");
        const GltfContents got = readGltf(path("out.glb")).value(), want = readGltf(path("full.glb")).value();
        const std::map<Place, Read> reads = readsOf(got);
        Gaps gaps;
        for (const auto& [place, wanted] : readsOf(want)) compare(reads.at(place), wanted, gaps);
        const ProbeGrid &probes = got.lighting.value().probes, &wanted = want.lighting.value().probes;
        for (size_t i = 0; i < wanted.probes.size(); ++i) {
            const Harmonics& own = wanted.probes[i].radiance;
            float mean = 0;
            for (const vec3 axis : kAxes) mean += kernel::brightnessOf(irradiance(own, axis)) / 6;
            for (const vec3 axis : kAxes) {
                const vec3 gap = irradiance(probes.probes.at(i).radiance, axis) - irradiance(own, axis);
                gaps.addLight("probes", gap, vec3(0), mean);
            }
        }
        return gaps;
    }

    void editOutput(const std::function<void(Json&)>& edit) {
        GltfDocument document = documentIn("out.glb");
        edit(document.json);
        writeDocument(std::move(document), path("out.glb"));
    }

    std::string flags = "--size 32 --probe-spacing 0";

private:
    using Place = std::array<float, 3>;
    struct Read {
        const LightmapPage* page;
        vec2 uv;
    };

    static std::map<Place, Read> readsOf(const GltfContents& baked) {
        const BakedLighting& lighting = baked.lighting.value();
        std::vector<Bounds<dvec3>> others;
        for (const Instance& other : baked.scene.instances) {
            if (other.id.object != 0) others.push_back(boundsOf({{other}}, [](const Instance&) { return true; }));
        }
        std::map<Place, Read> reads;
        for (const ReceiverLayout& receiver : lighting.layout.receivers) {
            const Instance& instance = baked.scene.instances[receiver.instance];
            for (size_t t = 0; instance.id.object == 0 && t < receiver.pages.size(); ++t) {
                const Triangle3 corners = Placement(instance.worldFromMesh).triangle(*instance.mesh, t);
                for (int k = 0; k < 1024; ++k) {
                    const vec2 two = kernel::sampleTriangle(kernel::sample2D(kernel::makeSampler(0, k), 0));
                    const vec3 weights(1 - two.x - two.y, two), at = interpolate(corners, weights);
                    const auto covers = [&](const Bounds<dvec3>& box) {
                        return glm::distance(dvec3(at), glm::clamp(dvec3(at), box.low, box.high)) < 1e-3;
                    };
                    if (std::ranges::any_of(others, covers)) continue;
                    reads[{at.x, at.y, at.z}] = {&lighting.pages[receiver.pages[t]],
                                                 interpolate(receiver.triangleUvs(t), weights)};
                }
            }
        }
        return reads;
    }

    static void compare(const Read& got, const Read& want, Gaps& gaps) {
        const vec3 total = sampleBilinear<vec3>(want.page->irradianceLux, want.uv);
        gaps.addLight("irradiance", sampleBilinear<vec3>(got.page->irradianceLux, got.uv), total);
        for (size_t g = 0; g < want.page->groupLux.size(); ++g) {
            gaps.addLight("groups", sampleBilinear<vec3>(got.page->groupLux.at(g), got.uv),
                          sampleBilinear<vec3>(want.page->groupLux[g], want.uv), 0.1f * kernel::brightnessOf(total));
        }
        for (const auto& [name, map] : kExtraMaps) {
            if ((want.page->*map).empty()) continue;
            ASSERT_FALSE((got.page->*map).empty()) << name;
            const vec4 gap =
                sampleBilinear<vec4>(got.page->*map, got.uv) - sampleBilinear<vec4>(want.page->*map, want.uv);
            gaps.add(name, glm::length(gap) / 255);
        }
    }
};

TEST_F(Chains, ThirtyStepsOfOnePerCentAddUpAndSomeAreKept) {
    file.put(shapes::floor(2), file.material(vec3(0)));
    file.light({{"type", "point"}, {"intensity", 10}}, {0, 1, 0});
    flags = "--size 32 --probe-spacing 2";
    rebake();
    int keptWhole = 0;
    for (int step = 0; step < 30; ++step) {
        scale(light(0)["intensity"], 1.01);
        rebake();
        keptWhole += kept() == 1;
    }
    EXPECT_EQ(keptWhole, 15);
    EXPECT_TRUE(isNear(sample(), 10 * std::pow(1.01f, 30), kPresetNoise));
    gapsFromAFullBake().expectNoise(2);
}

TEST_F(Chains, FiftyMovesOfACentimetreMoveTheLight) {
    file.put(shapes::floor(2), file.material(vec3(0)));
    const uint32_t lamp = file.light({{"type", "point"}, {"intensity", 9}}, {0, 3, 0});
    rebake();
    for (int step = 0; step < 50; ++step) {
        move(lamp, {0.01, 0, 0});
        rebake();
    }
    EXPECT_TRUE(isNear(sample("--at 1.5,0,0 --normal 0,1,0"), 27 / std::pow(10.0f, 1.5f), kPresetNoise));
    gapsFromAFullBake().expectNoise(1);
}

// Their shadows come by shadow rays under a sun, and by paths under a sky. Those in the air cast theirs far off.
TEST_F(Chains, EachOfTwentySmallCubesGetsItsShadow) {
    for (const auto& [lighting, height] :
         {std::pair("--sun 1,1,0.3:3 --sky 0.3", 0.03f), {"--sun 0.1,1,0:3 --sky 0.3", 2.0f}, {"--sky 1", 0.03f}}) {
        SCOPED_TRACE(lighting);
        flags = fmt::format("--texels-per-metre 12 --probe-spacing 0 {}", lighting);
        file = {};
        const uint32_t grey = file.material(vec3(0.3f));
        file.put(shapes::floor(5), grey);
        bakeWith("-o out.glb");
        for (int k = 0; k < 20; ++k) {
            const int row = k / 5;
            const vec3 centre(1.93f * float(k % 5) - 4, height, 2.31f * float(row) - 3.5f);
            file.put(shapes::box(centre, vec3(0.03f)), grey, {{"extras", {{"kiln_receive", false}}}});
        }
        rebake();
        EXPECT_GT(kept(), 0.5);
        bakeWith("-o full.glb");
        const Image<vec3> got = lightingIn("out.glb").pages[0].irradianceLux,
                          want = lightingIn("full.glb").pages[0].irradianceLux;
        ASSERT_EQ(got.width, want.width);
        size_t shaded = 0, wrong = 0;
        for (size_t i = 0; i < want.pixels.size(); ++i) {
            shaded += want.pixels[i].g < 0.9f * want.pixels[0].g;
            wrong += !isNear(got.pixels[i], want.pixels[i], 2 * kPresetNoise);
        }
        EXPECT_GE(shaded, 20u);
        EXPECT_EQ(wrong, 0u);
    }
}

// Its irradiance at the floor's centre stays as it is, and the mixed light is too faint to change any.
TEST_F(Chains, ChangesThatOnlyDirectionsAndMasksShowAreBaked) {
    flags = "--size 16 --probe-spacing 1 --directional";
    file.put(shapes::floor(0.5f), file.material(vec3(0)));
    const uint32_t lamp = file.light({{"type", "point"}, {"intensity", 1e6}}, {500, 500, 0});
    const uint32_t mixed = file.light(
        {{"type", "spot"}, {"intensity", 1e-3}, {"spot", Json::object()}, {"extras", {{"kiln_mode", "mixed"}}}},
        {0.5, 0.4, 0});
    rebake();
    move(lamp, {-1000, 0, 0});
    rebake();
    gapsFromAFullBake().expectNoise(4);
    move(mixed, {-1, 0, 0});
    rebake();
    gapsFromAFullBake().expectNoise(4);
}

TEST_F(Chains, KeptTexelsNameTheRightFires) {
    file.put(shapes::floor(2), file.material(vec3(0)));
    const uint32_t west = file.node({{"translation", {-1, 1, 0}}, {"extras", {{"kiln_fire", "candle"}}}});
    const uint32_t east = file.node({{"translation", {1, 1, 0}}, {"extras", {{"kiln_fire", "candle"}}}});
    rebake();
    move(west, {2.001, 0, 0});
    move(east, {-2.001, 0, 0});
    rebake();
    gapsFromAFullBake().expectNoise(4);
}

// A sheet lies on another, and shows its back, until that is lifted by a little more than a tenth of a texel.
TEST_F(Chains, ASheetThatComesToShowItsOtherSideIsBakedAgain) {
    flags = "--texels-per-metre 8 --probe-spacing 0 --sun 0,-1,0:5 --keep-triangles";
    file.put(shapes::floor(1), file.material(vec3(0), {{"doubleSided", true}}));
    const uint32_t cover = file.put(shapes::insideOut(shapes::floor(1.2f)), file.material(vec3(0)),
                                    {{"translation", {0, 0.001, 0}}, {"extras", {{"kiln_receive", false}}}});
    file.put(shapes::floor(1, {9, 0, 0}), 0);
    rebake();
    const auto onSheet = [&](const char* name) {
        const GltfContents baked = readGltf(path(name)).value();
        const BakedLighting& lighting = baked.lighting.value();
        const ReceiverLayout& sheet = lighting.layout.receivers.at(0);
        return sampleBilinear<vec3>(lighting.pages[sheet.pages[0]].irradianceLux,
                                    interpolate(sheet.triangleUvs(0), vec3(1.0f / 3)));
    };
    EXPECT_TRUE(isNear(onSheet("out.glb"), 5, kPresetNoise));
    move(cover, {0, 3, 0});
    rebake();
    bakeWith("-o full.glb");
    EXPECT_EQ(onSheet("full.glb"), vec3(0));
    EXPECT_EQ(onSheet("out.glb"), vec3(0));
}

TEST_F(Chains, WhatIsAddedGetsTheTexelsOfAFullBake) {
    const uint32_t grey = file.material(vec3(0.5f));
    file.put(shapes::floor(1), grey);
    const GltfBuilder before = file;
    const auto sideInTexels = [&](const char* name) {
        const BakedLighting lighting = lightingIn(name);
        const Triangle2 uvs = lighting.layout.receivers.back().triangleUvs(0);
        return std::sqrt(std::abs(cross2(uvs[1] - uvs[0], uvs[2] - uvs[0]))) * float(lighting.layout.pageSize);
    };
    // Too long for the old page, and too large for its gaps.
    for (const auto& [layout, half] : {std::pair("--texels-per-metre 8", 3.0f), {"--size 32", 0.25f}}) {
        SCOPED_TRACE(layout);
        flags = fmt::format("{} --samples 16 --probe-spacing 0 --sky 1", layout);
        file = before;
        if (half < 1) file.put(shapes::quad({0, 0, 5}, {1, 0, 0}, {0, 0, -0.2f}), grey);
        bakeWith("-o out.glb");
        file.put(shapes::floor(half, {9, 0, 0}), grey);
        rebake();
        bakeWith("-o full.glb");
        EXPECT_GT(sideInTexels("out.glb"), 0.9f * sideInTexels("full.glb"));
    }
}

TEST_F(Chains, WhatIsLeftGetsTheDensityOfAFullBake) {
    for (const char* layout : {"--size 32", "--quality draft"}) {
        flags = fmt::format("{} --samples 4 --probe-spacing 0 --sky 1", layout);
        file = {};
        file.put(shapes::floor(1), {});
        const uint32_t ground = file.put(shapes::floor(2, {9, 0, 0}), {});
        bakeWith("-o out.glb");
        node(ground).erase("mesh");
        rebake();
        bakeWith("-o full.glb");
        EXPECT_EQ(lightingIn("out.glb").layout.texelsPerMetre, lightingIn("full.glb").layout.texelsPerMetre) << layout;
    }
}

// The release stored no provenance, and its light may be stale by any amount.
TEST_F(Chains, NothingIsKeptOfAnotherBuild) {
    file.put(shapes::floor(1), file.material(vec3(0.5f)));
    file.light({{"type", "point"}}, {0, 1, 0});
    const std::vector<std::function<void(Json&)>> edits{[](Json& own) { own.erase("provenance"); },
                                                        [](Json& own) { own["provenance"]["build"] = "1"; }};
    for (const auto& edit : edits) {
        bakeWith("-o out.glb");
        const std::string full = textIn("out.glb");
        editOutput([&](Json& json) { edit(json["extensions"]["KILN_lighting"]); });
        rebake();
        EXPECT_THAT(err,
                    HasSubstr(&edit == edits.data() ? "it lacks what --from needs" : "another build of Kiln baked it"));
        EXPECT_TRUE(textIn("out.glb") == full);
    }
    ASSERT_EQ(run(fmt::format("bake in.glb -o out.glb --device cpu {} --from {}/format-1.glb", flags, KILN_TEST_DATA)),
              0);
    gapsFromAFullBake().expectNoise(1);
}

TEST_F(Chains, ALampThatIsDeletedFromTheBakedFileItselfGoesOut) {
    file.put(shapes::floor(1), file.material(vec3(0)));
    file.light({{"type", "point"}}, {0, 1, 0});
    const uint32_t second = file.light({{"type", "point"}}, {0, 0.5, 0});
    rebake();
    editOutput([&](Json& json) {
        json["nodes"].erase(second);
        json["scenes"][0]["nodes"].erase(second);
    });
    ASSERT_EQ(run("bake out.glb -o out.glb --from out.glb --device cpu " + flags), 0) << err;
    EXPECT_TRUE(isNear(sample(), 1, kPresetNoise));
}

TEST_F(Chains, DamagedStalenessIsNamed) {
    file.put(shapes::floor(1), {});
    rebake();
    editOutput(
        [](Json& json) { json["extensions"]["KILN_lighting"]["provenance"]["texelStaleness"]["bufferView"] = 0; });
    EXPECT_EQ(run("bake in.glb -o new.glb --from out.glb --device cpu " + flags), 1);
    EXPECT_THAT(err, HasSubstr("provenance.texelStaleness: expected a Zstandard frame of at most 1024 bytes"));
}

class RandomChains : public Chains, public testing::WithParamInterface<int> {};

// A yard with a crate, under a sky. Each run repeats one edit, most of them too small to be baked by themselves.
TEST_P(RandomChains, EndWithinTheNoiseOfAFullBake) {
    std::minstd_rand random(uint32_t(GetParam()) * 7919);
    const auto between = [&](double low, double high) { return low + (high - low) * double(random() % 1000) / 1000; };
    const uint32_t grey = file.material(vec3(0.4f)), paint = file.material(vec3(0.4f));
    const uint32_t glow =
        file.material(vec3(0), {{"emissiveFactor", {0.5, 0.5, 0.5}}, {"extras", {{"kiln_group", "sign"}}}});
    const Json unlit{{"extras", {{"kiln_receive", false}}}};
    file.put(shapes::join({shapes::floor(2), shapes::quad({0, 1, -2}, {2, 0, 0}, {0, 1, 0})}), grey);
    file.put(shapes::quad({-2, 1, 0}, {0, 0, -2}, {0, 1, 0}), paint, unlit);
    file.put(shapes::quad({2, 1, 0}, {0, 0, 2}, {0, 1, 0}), glow, unlit);
    const uint32_t crate = file.put(shapes::box({0, 0.8f, 0}, vec3(0.2f)), grey, {{"translation", {0.5, 0, 0.5}}});
    const uint32_t lamp = file.light({{"type", "point"}, {"intensity", 12}, {"color", {1, 1, 1}}}, {-0.5, 3, 1});
    const uint32_t mixed = file.light(
        {{"type", "point"}, {"intensity", 5}, {"extras", {{"kiln_mode", "mixed"}, {"kiln_radius", 0.4}}}}, {1, 3, 1});
    double sky = 0.3;
    const auto setFlags = [&] {
        flags = fmt::format("--texels-per-metre 5 --probe-spacing 2 --directional --contact-occlusion 1 --sky {}", sky);
    };
    setFlags();
    rebake();

    for (int runs = 0; runs < 3; ++runs) {
        const double factor = 1 + between(0.008, 0.02) * (random() % 2 ? 1 : -1);
        const dvec3 step(between(-0.02, 0.02), between(-0.02, 0.02), between(-0.02, 0.02));
        const auto scaleAll = [&](Json& colour, double by) {
            for (int c = 0; c < 3; ++c) scale(colour[c], by);
        };
        const std::vector<std::function<void()>> edits{
            [&] { scale(light(0)["intensity"], factor); },
            [&] { scale(light(0)["color"][2], 0.96); },
            [&] { move(lamp, step); },
            [&] { move(mixed, step); },
            [&] { move(crate, step / 2.0); },
            [&] { scaleAll(file.json()["materials"][glow]["emissiveFactor"], factor); },
            [&] { scaleAll(file.json()["materials"][paint]["pbrMetallicRoughness"]["baseColorFactor"], 0.95); },
            [&] { sky *= factor * factor; },
            [&] {
                file.put(shapes::box({between(-2, 2), between(0.1, 1), between(-2, 2)}, vec3(0.04f)), grey, unlit);
            }};
        const size_t kind = random() % edits.size(), count = 6 + random() % 10;
        SCOPED_TRACE(fmt::format("run {}: {} edits of kind {}", runs, count, kind));
        for (size_t e = 0; e < count; ++e) {
            edits[kind]();
            setFlags();
            rebake();
            ASSERT_THAT(err, testing::Not(HasSubstr("no light of the earlier bake")));
        }
        gapsFromAFullBake().expectNoise(6);
    }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomChains, testing::Range(1, 4));

}  // namespace
}  // namespace kiln::test
