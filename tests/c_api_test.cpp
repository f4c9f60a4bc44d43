// kiln.h, through the shared library.
#include <kiln.h>

#include <glm/gtc/type_ptr.hpp>
#include <thread>

#include "support/program.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

class CApi : public Program {
protected:
    CApi() { EXPECT_EQ(kilnNewScene(&scene), KILN_OK); }
    ~CApi() override {
        kilnFreeScene(scene);
        kilnFreeLighting(lighting);
    }

    static void ok(KilnStatus status) { EXPECT_EQ(status, KILN_OK) << kilnLastError(); }

    static void expectError(KilnStatus status, KilnStatus wanted, const char* cause) {
        EXPECT_EQ(status, wanted) << cause;
        EXPECT_THAT(kilnLastError(), HasSubstr(cause));
    }

    static KilnMesh meshOf(const Mesh& shape, KilnId material = 0) {
        return {sizeof(KilnMesh),
                "shape",
                &shape.positions[0].x,
                &shape.normals[0].x,
                &shape.uvSets[0][0].x,
                shape.indices.data(),
                uint32_t(shape.positions.size()),
                uint32_t(shape.indices.size()),
                material};
    }

    KilnId put(const Mesh& shape, KilnId material = 0, KilnInstance instance = {sizeof(KilnInstance)}) {
        const KilnMesh mesh = meshOf(shape, material);
        KilnId node = 0;
        ok(kilnAddMesh(scene, &mesh, &instance.mesh));
        ok(kilnAddInstance(scene, &instance, &node));
        return node;
    }

    void setSky(double nits) {
        const KilnSky sky{.size = sizeof(KilnSky), .radianceNits = {nits, nits, nits}};
        ok(kilnSetSky(scene, &sky));
    }

    void load(const std::string& name) {
        kilnFreeScene(std::exchange(scene, nullptr));
        ok(kilnLoadScene(path(name).c_str(), 0, &scene));
    }

    KilnStatus bakeScene() {
        kilnFreeLighting(std::exchange(lighting, nullptr));
        return kilnBake(scene, &options, &lighting);
    }

    vec3 luxAt(dvec3 position, decltype(&kilnSampleLightmap) source = kilnSampleLightmap) const {
        vec3 lux(-1);
        ok(source(lighting, &position.x, &kUp.x, &lux.r));
        return lux;
    }

    KilnScene* scene = nullptr;
    KilnLighting* lighting = nullptr;
    KilnBakeOptions options{
        .size = sizeof(KilnBakeOptions), .device = KILN_DEVICE_CPU, .pageSize = 32, .probeSpacingMetres = 1};
};

TEST_F(CApi, ALoadedSceneGivesTheProgramsBytes) {
    file.put(shapes::sphere({0, 0.5f, 0}, 0.4f, 8), {});
    file.save(path("in.glb"));
    ASSERT_EQ(bake("--size 32 --sky 1 --probe-spacing 1 --quality draft --bounces 1 --seed 5 --directional "
                   "--contact-occlusion 0.5 --denoise none --samples 8"),
              0)
        << err;
    load("in.glb");
    setSky(1);
    options.flags = KILN_BAKE_LIMIT_BOUNCES | KILN_BAKE_DIRECTIONAL;
    options.quality = KILN_QUALITY_DRAFT;
    options.denoise = KILN_DENOISE_NONE;
    std::tie(options.samples, options.bounces, options.seed, options.contactOcclusionMetres) = std::tuple(8, 1, 5, 0.5);
    ok(bakeScene());
    ok(kilnSave(lighting, path("c.glb").c_str()));
    EXPECT_TRUE(textIn("c.glb") == textIn("out.glb"));
}

TEST_F(CApi, ABuiltSceneHasItsLightsMaterialsAndFlags) {
    const Image<Rgba8> clear(2, 2, Rgba8(0));
    const KilnTexture texture{sizeof(KilnTexture), 2, 2, &clear.pixels[0].r};
    KilnMaterial cutout{.size = sizeof(KilnMaterial), .baseColour = {1, 1, 1, 1}, .alphaMode = KILN_ALPHA_MASK};
    KilnId material = 0;
    ok(kilnAddTexture(scene, &texture, &cutout.baseColourTexture));
    ok(kilnAddMaterial(scene, &cutout, &material));
    KilnInstance ground{.size = sizeof(KilnInstance), .name = "ground"};
    std::ranges::copy(std::span(glm::value_ptr(movedBy({10, 0, 0})), 16), ground.worldFromMesh);
    put(shapes::floor(0.2f), 0, ground);
    put(shapes::floor(1, {10, 0.5f, 0}), material, {.size = sizeof(KilnInstance), .flags = KILN_INSTANCE_NO_LIGHTMAP});
    for (const uint32_t flags :
         std::array<uint32_t, 2>{KILN_INSTANCE_MOVES, KILN_INSTANCE_NO_SHADOW | KILN_INSTANCE_NO_LIGHTMAP})
        put(shapes::floor(1, {10, 1, 0}), 0, {.size = sizeof(KilnInstance), .flags = flags});
    const KilnLight spot{
        .size = sizeof(KilnLight), .position = {10, 2, 0}, .intensity = {8, 0, 0}, .type = KILN_LIGHT_SPOT};
    const KilnLight sun{
        .size = sizeof(KilnLight), .direction = {3, -4, 0}, .intensity = {0, 5, 0}, .type = KILN_LIGHT_SUN};
    for (const KilnLight& light : {spot, sun}) ok(kilnAddLight(scene, &light, nullptr));
    options.flags = KILN_BAKE_LIMIT_BOUNCES;
    ok(bakeScene());
    EXPECT_TRUE(isNear(luxAt({10, 0, 0}), {2, 4, 0}, 0.01f));

    ok(kilnSave(lighting, path("built.gltf").c_str()));
    kilnFreeLighting(std::exchange(lighting, nullptr));
    ok(kilnLoadLighting(path("built.gltf").c_str(), KILN_LOAD_CONFINE, &lighting));
    EXPECT_TRUE(isNear(luxAt({10, 0, 0}), {2, 4, 0}, 0.01f));
    ok(kilnSave(lighting, path("out.glb").c_str()));
    EXPECT_TRUE(isNear(sample("--at 10,0,0 --normal 0,1,0"), {2, 4, 0}, 0.01f));
}

TEST_F(CApi, AnEmitterAddedToABakedFileLightsIt) {
    ASSERT_EQ(bake("--sky 1"), 0) << err;
    load("out.glb");
    const KilnMaterial glow{.size = sizeof(KilnMaterial), .emissionNits = {4, 2, 0}};
    KilnId material = 0;
    ok(kilnAddMaterial(scene, &glow, &material));
    put(shapes::insideOut(shapes::box(vec3(0), vec3(2))), material);
    ok(bakeScene());
    ok(kilnSave(lighting, path("out.glb").c_str()));
    EXPECT_TRUE(isNear(sample(), kPi * vec3(4, 2, 0), 0.03f));
}

TEST_F(CApi, ResultsAreThoseThatSamplingReads) {
    const Mesh box = shapes::box({0, -1, 0}, vec3(1));
    const KilnId node = put(box);
    setSky(2);
    ok(bakeScene());
    kilnFreeScene(std::exchange(scene, nullptr));

    KilnLightingInfo info{sizeof info};
    KilnPage page{sizeof page};
    KilnReceiver receiver{sizeof receiver};
    KilnProbes probes{sizeof probes};
    ok(kilnGetLightingInfo(lighting, &info));
    ok(kilnGetPage(lighting, 0, &page));
    ok(kilnGetReceiver(lighting, 0, &receiver));
    ok(kilnGetProbes(lighting, &probes));
    EXPECT_EQ(std::tuple(info.pageCount, info.pageSize, info.receiverCount), std::tuple(1, 32, 1));
    EXPECT_EQ(std::tuple(receiver.node, receiver.triangleCount, page.direction), std::tuple(node, 12, nullptr));
    for (size_t corner = 0; corner < 36; ++corner) {
        const uint32_t vertex = receiver.indices[corner];
        EXPECT_EQ(receiver.sourceVertices[vertex], box.indices[corner]);
        const ivec2 texel = glm::make_vec2(&receiver.uvs[2 * vertex]) * 32.0f;
        EXPECT_NEAR(page.lux[3 * (32 * texel.y + texel.x)], 2 * kPi, 0.02);
    }
    EXPECT_EQ(probes.spacingMetres, 1);
    EXPECT_GT(probes.records[36 * (probes.counts[0] * probes.counts[1] * probes.counts[2] - 1)], 0);
    EXPECT_TRUE(isNear(luxAt({0, 0.5, 0}, kilnSampleProbes), 2 * kPi, 0.05f));
    expectError(kilnGetPage(lighting, 1, &page), KILN_BAD_ARGUMENT, "page 1 but only 1");
}

TEST_F(CApi, ProgressRisesToOneAndCanCancelAtAnyCall) {
    struct Watcher {
        size_t cancelAt = SIZE_MAX;
        std::vector<double> fractions;
        std::string warnings;
    } watcher;
    options.user = &watcher;
    options.onWarning = [](void* user, const char* message) { static_cast<Watcher*>(user)->warnings += message; };
    options.onProgress = [](void* user, const char* /*stage*/, double fraction) {
        auto& seen = *static_cast<Watcher*>(user);
        seen.fractions.push_back(fraction);
        return int(seen.fractions.size() > seen.cancelAt);
    };
    options.samples = 4;
    put(shapes::floor(1));
    ok(bakeScene());
    EXPECT_TRUE(std::ranges::is_sorted(watcher.fractions));
    EXPECT_EQ(watcher.fractions.back(), 1);
    EXPECT_THAT(watcher.warnings, HasSubstr("default daylight"));

    const size_t calls = watcher.fractions.size();
    for (size_t at = 0; at < calls; at += 1 + calls / 12) {
        watcher = {at};
        expectError(bakeScene(), KILN_CANCELLED, "cancelled");
        EXPECT_EQ(lighting, nullptr);
        EXPECT_EQ(watcher.fractions.size(), at + 1);
    }
    options.onProgress = [](void*, const char*, double) -> int { throw 1; };
    expectError(bakeScene(), KILN_FAILED, "a callback threw");
}

TEST_F(CApi, AStructFromALaterHeaderIsTakenUnlessItUsesWhatIsNew) {
    struct {
        KilnSky sky;
        uint64_t added;
    } later{{sizeof later}, 0};
    ok(kilnSetSky(scene, &later.sky));
    later.added = 1;
    expectError(kilnSetSky(scene, &later.sky), KILN_BAD_ARGUMENT, "this version of Kiln does not have");
    later.sky.size = 0;
    expectError(kilnSetSky(scene, &later.sky), KILN_BAD_ARGUMENT, "sky.size is 0");
}

TEST_F(CApi, EachMistakeHasItsStatusAndChangesNothing) {
    Mesh shape = shapes::floor(1);
    KilnMesh mesh = meshOf(shape, 3);
    expectError(kilnAddMesh(scene, &mesh, nullptr), KILN_BAD_ARGUMENT,
                "3 is not the id of one of the scene's materials");
    shape.indices[1] = 9;
    expectError(kilnAddMesh(scene, &mesh, nullptr), KILN_BAD_ARGUMENT, "mesh 'shape': index 9 but only 4 vertices");
    mesh.name = "\xff";
    expectError(kilnAddMesh(scene, &mesh, nullptr), KILN_BAD_ARGUMENT, "not UTF-8");
    expectError(kilnAddMesh(nullptr, &mesh, nullptr), KILN_BAD_ARGUMENT, "scene is null");
    const KilnLight light{.size = sizeof(KilnLight), .intensity = {NAN}};
    expectError(kilnAddLight(scene, &light, nullptr), KILN_BAD_ARGUMENT, "light.intensity");
    expectError(kilnLoadScene(path("gone.glb").c_str(), 0, &scene), KILN_FAILED, "gone.glb");
    expectError(kilnLoadLighting(path("in.glb").c_str(), 0, &lighting), KILN_NOT_FOUND, "is not baked");
    options.texelsPerMetre = 4;
    expectError(bakeScene(), KILN_BAD_ARGUMENT, "not both");
    std::thread([] { EXPECT_STREQ(kilnLastError(), ""); }).join();

    options.texelsPerMetre = 0;
    options.flags = KILN_BAKE_NO_PROBES;
    EXPECT_EQ(put(shapes::floor(1)), 1u);
    ok(bakeScene());
    KilnProbes probes{sizeof probes};
    expectError(kilnGetProbes(lighting, &probes), KILN_NOT_FOUND, "no probes");
    expectError(kilnSave(lighting, path("gone/out.glb").c_str()), KILN_FAILED, "cannot write");
}

TEST_F(CApi, BakesOnTheGpu) {
    put(shapes::floor(1));
    setSky(1);
    options.device = KILN_DEVICE_GPU;
    options.flags = KILN_BAKE_NO_PROBES;
    ok(bakeScene());
    EXPECT_TRUE(isNear(luxAt(dvec3(0)), kPi, 0.01f));
}

}  // namespace
}  // namespace kiln::test
