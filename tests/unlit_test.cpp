// --unlit, read as a viewer would.
#include "kiln/core/colour.hpp"
#include "kiln/io/scene/gpu_instancing.hpp"
#include "kiln/kernel/tone_map.h"
#include "support/program.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

class Unlit : public Program {
protected:
    Unlit() { file = {}; }

    // Under a sun of pi lux from above, which meters as an exposure of 2 / pi.
    void bakeUnlit(const std::string& flags = "") {
        file.save(path("in.glb"));
        ASSERT_EQ(
            run("bake in.glb -o out.glb --device cpu --samples 8 --texels-per-metre 4 --sun=0,1,0:3.14159 --unlit " +
                flags),
            0)
            << err;
        scene = readGltf(path("out.glb")).value().scene;
    }

    vec4 shownAt(vec3 at) const {
        for (const Instance& instance : scene.instances) {
            const Placement placement(instance.worldFromMesh);
            for (size_t t = 0; t < instance.mesh->triangleCount(); ++t) {
                const Triangle3 corners = placement.triangle(*instance.mesh, t);
                const vec3 weights = nearestWeights(corners, at);
                if (glm::distance(interpolate(corners, weights), at) > 1e-3f || placement.frontArea(corners).y <= 0)
                    continue;
                EXPECT_TRUE(instance.material->unlit && instance.mesh->colours.empty());
                const vec4 pixel =
                    sampleBilinear<vec4>(instance.material->baseColourTexture.texture->decode().value(),
                                         interpolate(instance.mesh->corners(instance.mesh->uvSets[0], t), weights));
                return vec4(linearFromSrgb(Rgb8(pixel + 0.5f)), pixel.a / 255) * instance.material->baseColour;
            }
        }
        return vec4(-1);
    }

    static vec3 wanted(vec3 albedo) { return kernel::neutralToneMap((albedo + 0.04f) * (2 / kPi)); }

    Scene scene;
};

TEST_F(Unlit, KeepsStripesThatAreFarFinerThanTheLightmap) {
    Image<Rgba8> stripes(256, 256);
    for (size_t i = 0; i < stripes.pixels.size(); ++i)
        stripes.pixels[i] = i % 16 < 8 ? Rgba8(255) : Rgba8(0, 0, 255, 255);
    const Json textured{{"pbrMetallicRoughness", {{"baseColorTexture", {{"index", file.texture(stripes)}}}}}};
    file.put(shapes::floor(1), file.material(vec3(0.5f), textured));
    for (const char* flags : {"", "--compress"}) {
        bakeUnlit(flags);
        EXPECT_TRUE(isNear(shownAt({4.0f / 128, 0, 0.3f}), wanted(vec3(0.5f)), 0.04f, 0.01f));
        EXPECT_TRUE(isNear(shownAt({12.0f / 128, 0, 0.3f}), wanted({0, 0, 0.5f}), 0.04f, 0.01f));
        EXPECT_THAT(textIn("out.glb"), testing::Not(testing::ContainsRegex("KILN_lighting|MOZ_|kiln_baked")));
        EXPECT_EQ(documentIn("out.glb").json["images"].size(), 1u);
    }
}

TEST_F(Unlit, ShowsVertexColoursTintsEmissionShadowsAndAlpha) {
    Mesh green = shapes::floor(1, {0, 0, 4});
    green.colours.assign(4, {0, 1, 0, 1});
    file.put(green, file.material(vec3(0.5f)));
    const Json attributes{{"TRANSLATION", file.accessor(bytesOf(std::array{vec3(0), vec3(3, 0, 0)}), "VEC3")},
                          {"_COLOR_0", file.accessor(bytesOf(std::array{vec3(1, 0, 0), vec3(1)}), "VEC3")}};
    file.document().requireExtension(kGpuInstancing);
    file.put(shapes::floor(1), file.material(vec3(0.5f)),
             {{"extensions", {{kGpuInstancing, {{"attributes", attributes}}}}}});
    file.put(shapes::floor(1.5f, {3, 9, 0}), file.material(vec3(0), {{"emissiveFactor", {0, 0, 0.5}}}));
    const Json veil{{"alphaMode", "BLEND"}, {"pbrMetallicRoughness", {{"baseColorFactor", {1, 1, 1, 0.4}}}}};
    file.put(shapes::floor(1, {9, 0, 0}), file.material(vec3(1), veil));
    file.put(shapes::floor(1, {13, 0, 0}),
             file.material(vec3(1), {{"extensions", {{"KHR_materials_transmission", {{"transmissionFactor", 1}}}}}}));
    bakeUnlit();
    EXPECT_TRUE(isNear(shownAt({0, 0, 4}), wanted({0, 0.5f, 0}), 0.04f, 0.01f));
    EXPECT_TRUE(isNear(shownAt(vec3(0)), wanted({0.5f, 0, 0}), 0.04f, 0.01f));
    EXPECT_TRUE(isNear(shownAt({3, 0, 0}), 0, 0, 0.01f));
    EXPECT_TRUE(isNear(shownAt({3, 9, 0}), wanted({0, 0, 0.5f}), 0.04f, 0.01f));
    EXPECT_NEAR(shownAt({9, 0, 0}).a, 0.4f, 0.01f);
    EXPECT_EQ(std::ranges::count_if(scene.instances, [](const Instance& i) { return i.material->transmits(); }), 1);
    EXPECT_THAT(textIn("out.glb"), testing::Not(HasSubstr(kGpuInstancing)));
}

TEST_F(Unlit, BakesMixedLightsAndSaysWhatItCannotShow) {
    file.put(shapes::floor(1), file.material(vec3(0.5f)));
    const uint32_t lamp = file.light({{"type", "spot"}, {"intensity", 9}, {"spot", {{"outerConeAngle", 0.3}}}},
                                     {0, 1, 0}, {{"extras", {{"kiln_mode", "mixed"}}}});
    bakeUnlit();
    EXPECT_GT(shownAt(vec3(0)).g, 1.5f * shownAt({0.8f, 0, 0}).g);
    file.json()["nodes"][lamp]["extras"]["kiln_mode"] = "live";
    bakeUnlit();
    EXPECT_THAT(err, HasSubstr("some lights are not baked"));
}

TEST_F(Unlit, RefusesABakeThatLeftAMixedLightToTheEngine) {
    file.put(shapes::floor(1), file.material(vec3(0.5f)));
    file.light({{"type", "point"}}, {0, 1, 0}, {{"extras", {{"kiln_mode", "mixed"}}}});
    file.save(path("in.glb"));
    const BakeInput input = readForBaking(path("in.glb"), {}).value();
    EXPECT_TRUE(checkOutput(path("out.glb"), input));
    const Status status = checkOutput(path("out.glb"), input, {.unlit = true});
    ASSERT_FALSE(status);
    EXPECT_THAT(status.error().message, HasSubstr("kiln_mode"));
}

}  // namespace
}  // namespace kiln::test
