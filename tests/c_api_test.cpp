// kiln.h, through the shared library.
#include <kiln.h>

#include <glm/gtc/type_ptr.hpp>
#include <thread>

#include "support/long_bakes.hpp"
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

TEST_F(CApi, GivesADividedReceiverOnlyToAHostThatAsksForIt) {
    const Mesh floor = shapes::floor(2);
    file = {};
    file.put(floor, file.material(vec3(0), {{"doubleSided", true}}));
    file.put(shapes::box({0.3f, 1, 0}, {0.01f, 1.1f, 2.1f}), 0);
    file.save(path("in.glb"));
    load("in.glb");
    setSky(1);
    ok(bakeScene());
    KilnReceiver receiver{sizeof receiver};
    expectError(kilnGetReceiver(lighting, 0, &receiver), KILN_BAD_ARGUMENT, "kilnGetSurface");
    KilnSurface surface{sizeof surface};
    ok(kilnGetSurface(lighting, 0, &surface));
    EXPECT_EQ(surface.firstOneSided, 0u);
    dvec2 areas(0);
    for (uint32_t t = 0; t < surface.triangleCount; ++t) {
        Triangle3 corners;
        for (uint32_t k = 0; k < 3; ++k) {
            const uint32_t v = surface.indices[3 * t + k], *of = &surface.corners[3 * v];
            corners[k] = interpolate(Triangle3{floor.positions[of[0]], floor.positions[of[1]], floor.positions[of[2]]},
                                     {0, surface.weights[2 * v], surface.weights[2 * v + 1]});
        }
        areas[surface.onBack[surface.indices[3 * t]]] += areaVector(corners).y;
    }
    EXPECT_GT(surface.triangleCount, 4u);
    EXPECT_LT(glm::distance(areas, dvec2(16, -16)), 1e-4);

    options.flags = KILN_BAKE_KEEP_TRIANGLES;
    ok(bakeScene());
    ok(kilnGetReceiver(lighting, 0, &receiver));
    EXPECT_EQ(receiver.triangleCount, 2u);
}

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

TEST_F(CApi, SavesAsTheProgramsFlagsDo) {
    load("in.glb");
    setSky(1);
    ok(bakeScene());
    for (const auto& [flags, text] :
         {std::pair<uint32_t, const char*>(KILN_SAVE_COMPRESS | KILN_SAVE_OMIT_SKY, "predictive"),
          {KILN_SAVE_UNLIT, "KHR_materials_unlit"}}) {
        ok(kilnSetSaveFlags(lighting, flags));
        ok(kilnSave(lighting, path("c.glb").c_str()));
        EXPECT_THAT(textIn("c.glb"), testing::HasSubstr(text));
        expectError(kilnSave(lighting, path("in.glb").c_str()), KILN_FAILED, "would lose");
    }
    EXPECT_NE(kilnSetSaveFlags(lighting, 8), KILN_OK);
}

TEST_F(CApi, BakesAreaLightsDaylightAndReflections) {
    const KilnMaterial metal{.size = sizeof metal, .baseColour = {1, 1, 1, 1}, .metallic = 1, .smoothness = 0.5f};
    KilnId material = 0;
    ok(kilnAddMaterial(scene, &metal, &material));
    put(shapes::floor(1), material);
    const KilnLight disc{
        .size = sizeof disc, .position = {0, 1, 0}, .intensity = {1, 1, 1}, .type = KILN_LIGHT_DISC, .widthMetres = 2};
    ok(kilnAddLight(scene, &disc, nullptr));
    ok(bakeScene());
    EXPECT_TRUE(isNear(luxAt(dvec3(0)), kPi / 2, 0.02f));
    KilnReflections reflections{sizeof reflections};
    ok(kilnGetReflections(lighting, &reflections));
    EXPECT_EQ(std::tuple(reflections.probeCount, reflections.atlasHeight), std::tuple(1u, reflections.side));
    EXPECT_GT(reflections.records[1], 0) << "the probe is above the floor";

    KilnSky sky{.size = sizeof sky, .rotationDegrees = 90};
    expectError(kilnSetSky(scene, &sky), KILN_BAD_ARGUMENT, "picture");
    sky = {.size = sizeof sky, .daylight = 1};
    ok(kilnSetSky(scene, &sky));
    const KilnLight sun{.size = sizeof sun, .intensity = {100, 100, 100}, .type = KILN_LIGHT_SUN};
    ok(kilnAddLight(scene, &sun, nullptr));
    ok(bakeScene());
    EXPECT_GT(luxAt(dvec3(0)).b, luxAt(dvec3(0)).r + 3);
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

TEST_F(CApi, AProgramBuiltWithTheFirstHeaderStillWorks) {
    put(shapes::floor(1));
    KilnLight lamp{.size = 88, .position = {0, 1, 0}, .intensity = {2, 2, 2}, .group = "past its end", .mode = 9};
    ok(kilnAddLight(scene, &lamp, nullptr));
    options.size = 88;
    options.memoryBytes = 1;
    ok(bakeScene());
    KilnLightingInfo info{.size = 24, .groupCount = 7};
    ok(kilnGetLightingInfo(lighting, &info));
    EXPECT_EQ(std::pair(info.pageCount, info.groupCount), std::pair(1u, 7u));
    EXPECT_TRUE(isNear(luxAt(dvec3(0)), 2, 0.02f));
}

TEST_F(CApi, GroupsModesMasksAndVisibilityComeBack) {
    put(shapes::floor(1));
    const KilnMaterial glow{.size = sizeof glow, .emissionNits = {0, 0, 1}, .group = "sign"};
    KilnId material = 0, mixed = 0, live = 0;
    ok(kilnAddMaterial(scene, &glow, &material));
    put(shapes::insideOut(shapes::floor(0.1f, {0.5f, 3, 0})), material);
    KilnLight lamp{.size = sizeof lamp, .position = {0, 1, 0}, .intensity = {2, 0, 0}, .group = "lamps"};
    ok(kilnAddLight(scene, &lamp, nullptr));
    lamp = {.size = sizeof lamp, .position = {0, 1, 0}, .intensity = {0, 9, 0}, .mode = KILN_MODE_MIXED};
    ok(kilnAddLight(scene, &lamp, &mixed));
    lamp.mode = KILN_MODE_LIVE;
    ok(kilnAddLight(scene, &lamp, &live));
    const std::array<const char*, 4> named{"bounces=0", "directional", "size=96", nullptr};
    options.settings = named.data();
    ok(bakeScene());
    EXPECT_TRUE(isNear(luxAt(dvec3(0)) * vec3(1, 1, 0), {2, 0, 0}, 0.02f));

    KilnLightingInfo info{sizeof info};
    KilnPage page{sizeof page};
    KilnProbes probes{sizeof probes};
    std::array<KilnGroup, 3> groups{{{sizeof(KilnGroup)}, {sizeof(KilnGroup)}, {sizeof(KilnGroup)}}};
    ok(kilnGetLightingInfo(lighting, &info));
    ok(kilnGetPage(lighting, 0, &page));
    ok(kilnGetProbes(lighting, &probes));
    ASSERT_EQ(info.groupCount, 3u);
    for (uint32_t g = 0; g < 3; ++g) ok(kilnGetGroup(lighting, g, &groups.at(g)));
    EXPECT_STREQ(groups[1].name, "lamps");
    EXPECT_STREQ(groups[2].name, "sign");
    EXPECT_GT(page.lux[0], 0);
    EXPECT_EQ(groups[1].lux[0][0], page.lux[0]);
    EXPECT_EQ(groups[2].lux[0][2], page.lux[2]);
    EXPECT_EQ(groups[1].probeRecords[0], probes.records[0]);
    EXPECT_GE(probes.visibilityWidth * probes.visibilityHeight,
              256 * probes.counts[0] * probes.counts[1] * probes.counts[2]);
    uint32_t channel = 9;
    ok(kilnGetShadowMaskChannel(lighting, mixed, &channel));
    ASSERT_TRUE(page.direction && page.shadowMask && probes.visibility && channel == 0);
    EXPECT_EQ(page.shadowMask[0], 255);
    expectError(kilnGetShadowMaskChannel(lighting, live, &channel), KILN_NOT_FOUND, "no shadow mask");
}

TEST_F(CApi, GoesThroughMemoryAndRebakes) {
    file = {};
    furnishRoom(file);
    file.save(path("in.glb"));
    const std::string input = textIn("in.glb");
    kilnFreeScene(scene);
    ok(kilnLoadSceneFromMemory(input.data(), input.size(), nullptr, &scene));
    options.samples = 16;
    ok(bakeScene());
    std::string saved;
    const auto keep = [](void* to, const void* bytes, size_t size) {
        static_cast<std::string*>(to)->assign(static_cast<const char*>(bytes), size);
    };
    ok(kilnSaveToMemory(lighting, keep, &saved));
    ok(kilnSave(lighting, path("out.glb").c_str()));
    EXPECT_TRUE(saved == textIn("out.glb"));

    KilnLighting* earlier = nullptr;
    ok(kilnLoadLightingFromMemory(saved.data(), saved.size(), nullptr, &earlier));
    KilnLightingInfo info{sizeof info};
    for (int chain = 0; chain < 2; ++chain) {
        options.from = earlier;
        ok(bakeScene());
        ok(kilnGetLightingInfo(lighting, &info));
        EXPECT_EQ(std::tuple(info.keptTexels, info.keptProbes, info.fireCount), std::tuple(1, 1, 1));
        kilnFreeLighting(std::exchange(earlier, std::exchange(lighting, nullptr)));
    }
    kilnFreeLighting(earlier);
}

TEST_F(CApi, ASceneInMemoryNamesFilesOnlyInAFolderThatItIsGiven) {
    file.save(path("in.gltf"));
    const std::string text = textIn("in.gltf");
    kilnFreeScene(std::exchange(scene, nullptr));
    expectError(kilnLoadSceneFromMemory(text.data(), text.size(), nullptr, &scene), KILN_FAILED, "no folder");
    EXPECT_EQ(kilnLastErrorKind(), KILN_ERROR_BAD_INPUT);
    ok(kilnLoadSceneFromMemory(text.data(), text.size(), folder.c_str(), &scene));
    expectError(kilnLoadScene(path("gone.glb").c_str(), 0, &scene), KILN_FAILED, "gone.glb");
    EXPECT_EQ(kilnLastErrorKind(), KILN_ERROR_SYSTEM);
}

TEST_F(CApi, ResumesWithTheSameLight) {
    put(shapes::insideOut(shapes::box(kUp, vec3(1))));
    const KilnLight lamp{.size = sizeof lamp, .position = {0, 1, 0}, .intensity = {1, 1, 1}};
    ok(kilnAddLight(scene, &lamp, nullptr));
    options.flags = KILN_BAKE_NO_PROBES | KILN_BAKE_REFERENCE;
    options.samples = 64;
    ok(bakeScene());
    const vec3 whole = luxAt(dvec3(0));

    const std::string checkpoint = path("checkpoint");
    options.checkpointPath = checkpoint.c_str();
    options.onProgress = [](void*, const char* stage, double) { return int(stage == std::string_view("stitching")); };
    expectError(bakeScene(), KILN_CANCELLED, "cancelled");
    options.onProgress = nullptr;
    ok(bakeScene());
    KilnLightingInfo info{sizeof info};
    ok(kilnGetLightingInfo(lighting, &info));
    EXPECT_GT(info.resumedRays, 0u);
    EXPECT_EQ(luxAt(dvec3(0)), whole);
    EXPECT_FALSE(std::filesystem::exists(checkpoint));
}

TEST_F(CApi, SpillsToKeepWithinACap) {
    put(shapes::floor(1));
    setSky(1);
    std::tie(options.pageSize, options.samples, options.threads) = std::tuple(600, 1, 2);
    options.flags = KILN_BAKE_NO_PROBES | KILN_BAKE_REFERENCE;
    options.memoryBytes = 1 << 20;
    expectError(bakeScene(), KILN_OUT_OF_MEMORY, "even in tiles");
    const std::string gone = path("gone");
    std::tie(options.memoryBytes, options.spillFolder) = std::tuple(90 << 20, gone.c_str());
    expectError(bakeScene(), KILN_FAILED, "of tiles in");
    options.spillFolder = folder.c_str();
    ok(bakeScene());
    EXPECT_TRUE(isNear(luxAt(dvec3(0)), kPi, 1e-4f));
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
