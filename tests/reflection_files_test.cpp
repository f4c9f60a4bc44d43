// Reflections through the program: tags, the file, exports and long bakes.
#include "support/program.hpp"
#include "support/rooms.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

class ReflectionFiles : public Program {
protected:
    ReflectionFiles() {
        file = {};
        file.put(room({0, 1, 0}, {2, 1, 2}),
                 file.material(vec3(0.5f), {{"pbrMetallicRoughness", {{"roughnessFactor", 0.5}}}}));
        crate = file.put(shapes::box({1, 0.3f, 1}, vec3(0.3f)), file.material({0.8f, 0.1f, 0.1f}));
        for (const double x : {-1, 1}) file.light({{"type", "point"}}, {x, 1.5, 0});
    }

    BakedLighting bakeTo(const std::string& output, const std::string& more = "") {
        file.save(path("in.glb"));
        EXPECT_EQ(run(fmt::format("bake in.glb -o {} --device cpu {} {}", output, kFlags, more)), 0) << err;
        return readGltf(path(output)).value().lighting.value();
    }

    static constexpr const char* kFlags = "--texels-per-metre 6 --quality draft --samples 16";
    uint32_t crate;
};

TEST_F(ReflectionFiles, ATagPlacesAProbeAndAFlagTurnsThemOff) {
    file.node({{"translation", {0.5, 1, 0}}, {"scale", {2, 1, 1}}, {"extras", {{"kiln_reflection", {1, 2, 3}}}}});
    const BakedLighting baked = bakeTo("out.glb");
    EXPECT_EQ(baked.reflections.probes.at(0).position, dvec3(0.5, 1, 0));
    EXPECT_EQ(baked.reflections.probes[0].box.size(), vec3(2, 2, 3));
    EXPECT_EQ(baked.reflections.lights.size(), 2u);
    ASSERT_EQ(run("inspect out.glb"), 0);
    EXPECT_THAT(out, HasSubstr("highlights of 2 lights"));
    EXPECT_TRUE(bakeTo("out.glb", "--reflections 0").reflections.empty());
}

TEST_F(ReflectionFiles, BadValuesAreNamed) {
    for (const Json& tag : {Json{1, 0, 1}, Json{1, 2}, Json("wide")}) {
        file.json()["nodes"][crate]["extras"]["kiln_reflection"] = tag;
        file.save(path("in.glb"));
        EXPECT_EQ(bake(""), 1);
        EXPECT_THAT(err, HasSubstr("kiln_reflection"));
    }
    for (const char* count : {"64", "-1", "many"}) {
        EXPECT_EQ(bake(fmt::format("--reflections={}", count)), 2);
        EXPECT_THAT(err, HasSubstr("--reflections"));
    }
}

TEST_F(ReflectionFiles, AreExportedAsCubeMapsWithTheirBoxes) {
    const BakedLighting baked = bakeTo("out.glb", "--export maps");
    const Json listed = Json::parse(textIn("maps/lightmaps.json"))["reflections"];
    ASSERT_EQ(listed["probes"].size(), baked.reflections.probes.size());
    EXPECT_EQ(listed["roughness"].back(), 1);
    EXPECT_NEAR(listed["probes"][0]["high"][0].get<float>(), baked.reflections.probes[0].box.high.x, 1e-6);
    const Bytes cube = readFile(path("maps") / listed["probes"][0]["file"].get<std::string>()).value();
    std::array<uint32_t, 6> header{};  // From pixelWidth to levelCount.
    std::memcpy(header.data(), &cube[20], sizeof header);
    EXPECT_EQ(header, (std::array<uint32_t, 6>{32, 32, 0, 0, 6, 4}));
}

TEST_F(ReflectionFiles, ShardsAndAMemoryCapGiveTheSameBytes) {
    ASSERT_FALSE(bakeTo("whole.glb").reflections.probes.empty());
    ASSERT_EQ(run(fmt::format("prepare in.glb -o job --shards 2 {}", kFlags)), 0) << err;
    for (const int round : {1, 2}) {
        for (const int shard : {0, 1})
            ASSERT_EQ(run(fmt::format("gather job --round {} --shard {} --device cpu", round, shard)), 0) << err;
        ASSERT_EQ(run(round == 1 ? "merge job" : "finish job -o out.glb --device cpu"), 0) << err;
    }
    EXPECT_TRUE(textIn("out.glb") == textIn("whole.glb"));
    bakeTo("out.glb", "--memory 200M");
    EXPECT_TRUE(textIn("out.glb") == textIn("whole.glb"));
}

TEST_F(ReflectionFiles, ARebakeShowsTheEdit) {
    file.node({{"translation", {0, 1, 0}}, {"extras", {{"kiln_reflection", true}}}});
    const vec3 towardsCrate = glm::normalize(vec3(1, -0.4f, 1));
    const vec3 before = bakeTo("old.glb").reflections.radiance(0, 1, towardsCrate);
    file.json()["nodes"][crate]["translation"] = {-2, 0, 0};
    const vec3 after = bakeTo("out.glb", "--from old.glb").reflections.radiance(0, 1, towardsCrate);
    EXPECT_GT(before.r, 3 * before.g);
    EXPECT_TRUE(isNear(after, bakeTo("full.glb").reflections.radiance(0, 1, towardsCrate), 0.1f));
    EXPECT_LT(after.r, 1.3f * after.g);
}

}  // namespace
}  // namespace kiln::test
