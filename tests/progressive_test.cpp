// Baking a frame at a time, and within a cap on memory.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <thread>

#include "kiln/bake/progressive_bake.hpp"
#include "kiln/gather/vulkan/vulkan_gatherer.hpp"
#include "support/on_every_device.hpp"
#include "support/program.hpp"
#include "toy_engine.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

class Progressive : public OnEveryDevice {
protected:
    Progressive() {
        furnish(stage);
        stage.settings.atlas.pageSize = 16;
    }
    Gatherer& gatherer = gathererFor(GetParam());
};
KILN_ON_EVERY_DEVICE(Progressive);

// Returns the number of steps.
uint64_t stepUntil(
    ProgressiveBake& bake, const std::function<bool()>& enough = [] { return false; }) {
    uint64_t steps = 1;
    for (; bake.step() && !enough(); ++steps) std::this_thread::sleep_for(std::chrono::microseconds(20));
    return steps;
}

TEST_P(Progressive, KeepsAnyBudgetAndGivesTheSameBytes) {
    stage.settings.samples = 4;
    stage.bake(16);
    EXPECT_TRUE(rc::check([&] {
        const uint64_t budget = *rc::gen::resize(100, rc::gen::inRange(200, 200 << *rc::gen::inRange(1, 12)));
        ProgressiveBake bake(stage.scene, stage.settings, gatherer, {budget});
        const uint64_t steps = stepUntil(bake);
        RC_ASSERT(bool(bake.status()) && isSameLight(*bake.picture(), stage.baked));
        const FrameStatistics frames = gatherer.statistics().frames;
        RC_ASSERT(frames.maxRaysPerFrame <= budget && frames.rayBudget == budget && frames.oversizeChunks == 0u);
        RC_ASSERT(frames.frames <= steps);
        RC_ASSERT(stage.baked.statistics.rays <= frames.totalRays);
    }));
}

TEST_P(Progressive, RunsWhatCannotBeSplitAloneAndCountsIt) {
    stage.settings = {.samples = 1, .bounces = 1, .probeSpacingMetres = 0};
    stage.bake(8);
    ProgressiveBake bake(stage.scene, stage.settings, gatherer, {2});
    stepUntil(bake);
    EXPECT_TRUE(isSameLight(*bake.picture(), stage.baked));
    const FrameStatistics frames = gatherer.statistics().frames;
    EXPECT_GT(frames.oversizeChunks, 0u);
    EXPECT_EQ(frames.maxRaysPerFrame, 3u);
}

TEST_P(Progressive, ShowsThePictureSoFarAndCanBeCancelled) {
    {
        ProgressiveBake bake(stage.scene, stage.settings, gatherer, {1000});
        EXPECT_EQ(bake.picture(), nullptr);
        double before = 0;
        stepUntil(bake, [&] {
            const double now = bake.fraction();
            EXPECT_GE(now, std::exchange(before, now));
            return bake.picture() != nullptr;
        });
        EXPECT_GT(meanLux(*bake.picture()), 0.1);
        EXPECT_THAT(bake.fraction(), testing::AllOf(testing::Gt(0), testing::Lt(1)));
        bake.cancel();
        stepUntil(bake);
        EXPECT_THAT(bake.status().error().message, HasSubstr("cancelled"));
        EXPECT_NE(bake.picture(), nullptr);
    }
    { const ProgressiveBake neverStepped(stage.scene, stage.settings, gatherer); }
    stage.bake(16);
    EXPECT_GT(meanLux(stage.baked), 0.1) << "the device is fit for another bake";
}

TEST(Pictures, AreLitUnderASkyAloneAndChangeNothing) {
    Stage stage;
    stage.put(shapes::floor(2), matte(0.5f));
    stage.scene.sky.radianceNits = vec3(1);
    stage.bake(16);
    for (const bool wanted : {true, false}) {
        int offered = 0;
        const auto onPicture = [&](const std::function<BakedLighting()>& make) {
            ++offered;
            if (wanted) {
                EXPECT_GT(meanLux(make()), 0.1);
            }
        };
        Progress silent;
        auto baked = bake(stage.scene, stage.settings, gathererFor(Device::Cpu), silent, {.onPicture = onPicture});
        EXPECT_GT(offered, 0);
        EXPECT_TRUE(isSameLight(baked.value(), stage.baked));
    }
}

TEST(ProgressiveBake, ReturnsErrorsAndWarnings) {
    Stage stage;
    ProgressiveBake empty(stage.scene, stage.settings, gathererFor(Device::Cpu));
    stepUntil(empty);
    EXPECT_EQ(empty.fraction(), 1);
    EXPECT_THAT(empty.takeWarnings(), testing::Contains(HasSubstr("nothing gets a lightmap")));
    EXPECT_TRUE(empty.takeWarnings().empty());
    ProgressiveBake wrong(stage.scene, {.samples = 0}, gathererFor(Device::Cpu));
    stepUntil(wrong);
    EXPECT_THAT(wrong.status().error().message, HasSubstr("samples must be"));
}

TEST(GpuOfAHost, StopsWhenTheHostReplacesIt) {
    const ToyEngine engine;
    std::atomic<bool> current = true;
    gpu::HostDevice host = engine.device();
    host.isCurrent = [&] { return current.load(); };
    const auto gatherer = makeVulkanGathererOn(host).value();
    Stage stage;
    furnish(stage);
    stage.settings.atlas.pageSize = 16;
    ProgressiveBake bake(stage.scene, stage.settings, *gatherer);
    stepUntil(bake, [&] { return bake.picture() != nullptr; });
    current = false;
    stepUntil(bake);
    EXPECT_THAT(bake.status().error().message, HasSubstr("the host has replaced its device"));
    EXPECT_THAT(makeVulkanGathererOn({}).error().message, HasSubstr("needs getInstanceProcAddr"));
}

TEST(GpuMemory, ACapMakesTilesAndNotAnotherResult) {
    Stage stage(Device::Gpu);
    furnish(stage);
    stage.settings.samples = 2;
    stage.bake(96);
    const uint64_t uncapped = gathererFor(Device::Gpu).statistics().deviceBytes;

    constexpr uint64_t kCap = 800 << 10;
    const auto capped = makeVulkanGatherer({}, {.memoryBytes = kCap}).value();
    EXPECT_TRUE(isSameLight(bake(stage.scene, stage.settings, *capped, stage.warnings).value(), stage.baked));
    EXPECT_LE(capped->statistics().deviceBytes, kCap);
    EXPECT_GT(uncapped, 2 * kCap);

    stage.settings.atlas.pageSize = 512;
    EXPECT_THAT(bake(stage.scene, stage.settings, *capped, stage.warnings).error().message,
                HasSubstr("this scene needs 4 MiB"));
}

TEST_F(Program, TheExampleBakesOnItsOwnGpuAndOnTheCpu) {
    for (const char* device : {"", "cpu"}) {
        ASSERT_EQ(run(fmt::format("in.glb out.glb 16 {}", device), "", KILN_EXAMPLE), 0) << err;
        EXPECT_THAT(out, testing::AllOf(HasSubstr("a better picture"), HasSubstr("of 1048576, 0 oversize")));
        EXPECT_NEAR(sample().g, kPi, 0.01);
    }
}

}  // namespace
}  // namespace kiln::test
