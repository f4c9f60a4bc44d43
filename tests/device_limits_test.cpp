// Devices that are small, slow or unusual, as tools/fault_layer.cpp makes them seem.
#include "kiln/gather/cpu/cpu_gatherer.hpp"
#include "kiln/gather/gather_job.hpp"
#include "kiln/gather/vulkan/budget_tuner.hpp"
#include "kiln/gather/vulkan/scene_pieces.hpp"
#include "kiln/gather/vulkan/vulkan_gatherer.hpp"
#include "kiln/gpu/uploader.hpp"
#include "kiln/kernel/random.h"
#include "kiln/session/device.hpp"
#include "support/fault_layer.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;
using GpuLimits = UnderFaultLayer;
using PortabilityDriver = UnderFaultLayer;

vec3 placeInCube(uint32_t key) {
    return vec3(kernel::fractionOf(key, 0), kernel::fractionOf(key, 1), kernel::fractionOf(key, 2)) - 0.5f;
}

std::vector<GatherPoint> pointsInCube(uint32_t count) {
    std::vector<GatherPoint> points;
    for (uint32_t i = 0; i < count; ++i) points.push_back({placeInCube(7 * i), i, kUp, 0, kUp, 0, vec3(0), vec3(0)});
    return points;
}

// 6,000 triangles in no order, under a sky. They have three colours, and a third of them are glass.
std::shared_ptr<TraceScene> makeCloud() {
    Stage stage;
    for (uint32_t part = 0; part < 3; ++part) {
        Mesh cloud;
        for (uint32_t i = 0; i < 3 * 2000; ++i) {
            cloud.positions.push_back(placeInCube(2000 * part + i / 3) + 0.08f * placeInCube(~i));
            cloud.indices.push_back(i);
        }
        Material material = matte(0.2f + 0.7f * kAxes.at(part));
        material.transmission = part == 1 ? 0.5f : 0;
        stage.put(cloud, material);
    }
    stage.scene.sky.radianceNits = vec3(1);
    return flatten(stage.scene);
}

TEST_F(PortabilityDriver, IsListedAndOpenedWithItsSubset) {
    writeText("driver.json", R"({"file_format_version": "1.0.1",
        "ICD": {"library_path": "libvulkan_lvp.so", "api_version": "1.2.0", "is_portability_driver": true}})");
    pretend("portability 1");
    // The software driver leaks a few bytes.
    const std::string only = "VK_DRIVER_FILES=./driver.json VK_ICD_FILENAMES=./driver.json ASAN_OPTIONS=detect_leaks=0";
    ASSERT_EQ(run("devices", only), 0);
    EXPECT_THAT(out, HasSubstr("gpu:0  llvmpipe"));
    EXPECT_EQ(run("plan in.glb --size 16 --device gpu", only), 0) << err;
}

TEST_F(GpuLimits, AutoLeavesASlowIntegratedGpuForTheCpu) {
    pretend("type 1 delay 20");
    ASSERT_EQ(bake("--device auto --sky 1"), 0) << err;
    EXPECT_THAT(err, testing::AllOf(HasSubstr("is slower"), HasSubstr("triangles on CPU")));
    ASSERT_EQ(run("plan in.glb --size 16 --device gpu"), 0) << err;
    EXPECT_THAT(out, HasSubstr("GPU memory"));
}

// Claims to trace that many rays, at once.
class Boaster : public Gatherer {
public:
    explicit Boaster(uint64_t rays) : rays_(rays) {}
    std::string name() const override { return "it"; }
    Status load(std::shared_ptr<const TraceScene> /*scene*/) override { return {}; }
    Status setCache(std::shared_ptr<const RadianceCache> /*cache*/) override { return {}; }
    Result<GatherSums> gather(const GatherJob& /*job*/, const GatherProgress& /*progress*/) override {
        return GatherSums{.rays = rays_};
    }
    void pace(Pacer* /*pacer*/, uint64_t /*rayBudget*/) override {}
    GatherStatistics statistics() const override { return {}; }
    DeviceLimits deviceLimits(const SceneSize& /*size*/) const override { return {}; }

private:
    uint64_t rays_;
};

TEST(SpeedTrial, TakesTheFasterAndSparesLargeDiscreteCards) {
    Boaster fast(uint64_t(1) << 50), slow(0);
    EXPECT_TRUE(checkFasterThanCpu(fast, *makeCpuGatherer()));
    EXPECT_THAT(checkFasterThanCpu(slow, *makeCpuGatherer()).error().message, HasSubstr("it is slower"));
    EXPECT_TRUE(mayBeSlowerThanCpu({.kind = gpu::DeviceKind::Integrated, .memoryBytes = uint64_t(64) << 30}));
    EXPECT_TRUE(mayBeSlowerThanCpu({.kind = gpu::DeviceKind::Discrete, .memoryBytes = uint64_t(2) << 30}));
    EXPECT_FALSE(mayBeSlowerThanCpu({.kind = gpu::DeviceKind::Discrete, .memoryBytes = uint64_t(8) << 30}));
}

TEST_F(GpuLimits, TilesFitInOneBuffer) {
    pretend("range 262144");
    Stage stage;
    stage.scene.sky.radianceNits = vec3(1);
    const auto gatherer = makeVulkanGatherer().value();
    ASSERT_TRUE(gatherer->load(flatten(stage.scene)));
    std::vector<GatherPoint> points = pointsInCube(10'000);
    GatherJob job{GatherPass::Paths, points, 0, 1};
    EXPECT_TRUE(isNear(gatherer->gather(job, [](double) {})->light.back().lux, kPi, 1e-5f));
    for (GatherPoint& point : points) point.normal = point.faceNormal = vec3(0);
    job.atProbes = true;
    EXPECT_GT(gatherer->gather(job, [](double) {})->harmonics.back()[0].g, 1);
    EXPECT_LE(gatherer->deviceLimits({.texels = 10'000}).pointsAtOnce * sizeof(GatherPoint), 262144u);
}

TEST_F(GpuLimits, ManyImagesShareFewAllocationsAndKeepTheirOwnTexels) {
    constexpr uint32_t kImages = 200;
    pretend("allocations 12");
    const gpu::Device device(
        gpu::DeviceOptions{.onValidationMessage = [](std::string_view message) { ADD_FAILURE() << message; }});
    const gpu::Buffer firstTexels(device, 4 * kImages, "texels", gpu::Buffer::Place::Host);
    gpu::Uploader uploader(device, 1);
    std::vector<gpu::DeviceImage> images(kImages);
    gpu::Scheduler scheduler(device);
    const auto fill = [&](uint32_t i, int side) {
        images[i] = uploader.makeImage(
            {.size = ivec2(side), .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT}, "image");
        uploader.write(images[i], 0, bytesOf(std::vector(size_t(side * side), i)));
    };
    // Every other one is then made again at another size, in the gaps.
    for (const uint32_t step : {1, 2}) {
        for (uint32_t i = 0; i < kImages; i += step) images[i] = {};
        const Status issued = scheduler.issue(0, [&](VkCommandBuffer commands) {
            uploader.beginFrame(commands);
            for (uint32_t i = 0; i < kImages; i += step) fill(i, i % 15 == 0 ? 800 : int(1 + (i + step) % 5 * 20));
            for (uint32_t i = 0; i < kImages && step == 2; ++i) {
                const VkBufferImageCopy region{4 * i, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {}, {1, 1, 1}};
                images[i].move(commands, gpu::kRestingLayout, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
                device.vk().vkCmdCopyImageToBuffer(commands, images[i].handle(), VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                                   firstTexels.handle(), 1, &region);
            }
        });
        ASSERT_TRUE(issued) << issued.error().message;
        ASSERT_TRUE(scheduler.finish());
    }
    for (uint32_t i = 0; i < kImages; ++i) EXPECT_EQ(static_cast<const uint32_t*>(firstTexels.mapped())[i], i);
}

TEST_F(GpuLimits, AHostsFramesGetFewerRaysWhereRaysTakeLong) {
    struct AtOnce : Pacer {
        Status inNextFrame(const std::function<void()>& work) override { return attempt(work); }
    } pacer;
    Stage stage;
    stage.scene.sky.radianceNits = vec3(1);
    const std::vector<GatherPoint> points = pointsInCube(50'000);
    const auto mostRaysInAFrame = [&](const char* clock) {
        pretend(clock);
        const auto gatherer = makeVulkanGatherer().value();
        gatherer->pace(&pacer, kFrameRayBudget);
        gatherer->load(flatten(stage.scene)).value();
        gatherer->gather({GatherPass::Occlusion, points, 0, 8}, [](double) {}).value();
        return gatherer->statistics().frames.maxRaysPerFrame;
    };
    EXPECT_LE(mostRaysInAFrame("tick 1e6"), BudgetTuner::kFirst);
    EXPECT_GT(mostRaysInAFrame("tick 1e-6"), 2 * BudgetTuner::kFirst);
}

TEST(ScenePieces, HoldEachTriangleOnceAndLieApart) {
    const auto scene = makeCloud();
    EXPECT_TRUE(ScenePieces(*scene, 6000).triangleTable().empty());
    ScenePieces pieces(*scene, 900);
    ASSERT_EQ(pieces.size(), 7u);
    const std::vector<uint32_t> table = pieces.triangleTable();
    std::set<uint32_t> found;
    float volume = 0;
    for (size_t piece = 0; piece < pieces.size(); ++piece) {
        const auto mesh = pieces.meshOf(piece);
        ASSERT_LE(mesh.triangles.size(), 900u);
        Bounds<vec3> box;
        for (uint32_t t = 0; t < mesh.triangles.size(); ++t) {
            const bool opaque = t < mesh.opaqueCount;
            const uint32_t own = table.at(table.at(2 * piece + !opaque) + (opaque ? t : t - mesh.opaqueCount));
            ASSERT_EQ(own < scene->opaqueTriangles, opaque);
            for (int k = 0; k < 3; ++k) ASSERT_EQ(mesh.vertices.at(mesh.triangles[t][k]), scene->corners(own)[k]);
            box.add(scene->corners(own)[0]);
            found.insert(own);
        }
        volume += box.size().x * box.size().y * box.size().z;
    }
    EXPECT_EQ(found.size(), 6000u);
    EXPECT_LT(volume, 2);
}

// On a driver with ray tracing, which passes for one with RT cores.
class GpuDriversTraversal : public UnderFaultLayer {
protected:
    void SetUp() override {
        pretend("type 2");
        if (gpu::listDevices()->at(0).rayTracing != gpu::RayTracing::Hardware) GTEST_SKIP() << "no ray tracing";
    }

    // Returns the gatherer's name at the end.
    std::string expectTheCpusPaths() {
        const auto note = [&](const Error& cause) { told = cause.message; };
        const auto gpu = makeVulkanGatherer({.index = 0}, {.onBuiltinFallback = note}).value();
        const std::vector<GatherPoint> points = pointsInCube(500);
        const auto gatherOn = [&](Gatherer& device) {
            device.load(makeCloud()).value();
            return device.gather({GatherPass::Paths, points, 0, 2, 0, 3}, [](double) {}).value().light;
        };
        const BulkVector<LightSum> got = gatherOn(*gpu), wanted = gatherOn(*makeCpuGatherer());
        int unlike = 0;
        for (size_t i = 0; i < points.size(); ++i) unlike += !isNear(got[i].lux, wanted[i].lux, 1e-3f);
        EXPECT_LE(unlike, 5);
        return gpu->name();
    }

    std::string told;
};

TEST_F(GpuDriversTraversal, BuildsALargeSceneInPieces) {
    pretend("type 2 range 1048576 build 3300");
    EXPECT_THAT(expectTheCpusPaths(), HasSubstr("with its own ray tracing"));
    EXPECT_EQ(told, "");
}

TEST_F(GpuDriversTraversal, GivesWayToKilnsOwnIfItsBuildFails) {
    pretend("type 2 build 0");
    EXPECT_THAT(expectTheCpusPaths(), testing::Not(HasSubstr("with its own ray tracing")));
    EXPECT_THAT(told, HasSubstr("the device was lost"));
}

}  // namespace
}  // namespace kiln::test
