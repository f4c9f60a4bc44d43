// Faults injected under the Vulkan loader, by tools/fault_layer.cpp.
#include "kiln/gather/vulkan/vulkan_gatherer.hpp"
#include "kiln/gpu/scheduler.hpp"
#include "support/fault_layer.hpp"
#include "support/stage.hpp"

namespace kiln::test {
namespace {

using testing::HasSubstr;

class GpuFault : public UnderFaultLayer {
protected:
    static Status bakeFloor(Gatherer& gatherer) {
        Stage stage;
        stage.put(shapes::floor(1), matte(0.5f));
        stage.scene.sky.radianceNits = vec3(1);
        stage.settings.atlas.pageSize = 8;
        return attempt([&] { kiln::bake(stage.scene, stage.settings, gatherer, stage.warnings).value(); });
    }
};

// The number of dispatches depends on the speed of the device, but each of three passes has one.
TEST_F(GpuFault, EachComesBackWithItsOwnMessage) {
    for (const auto& [fault, message] : {std::pair("lost 1", "running a frame's dispatches: the device was lost"),
                                         {"submit 1", "submitting a frame's dispatches: out of host memory"},
                                         {"memory 1", "KiB): out of device memory"},
                                         {"silence 1", "left samples undone"}}) {
        inject(fault);
        const auto gatherer = makeVulkanGatherer().value();
        EXPECT_THAT(bakeFloor(*gatherer).error().message, HasSubstr(message));
        // Of these faults only the failed submission passes, and the next bake is not blamed for it.
        EXPECT_EQ(bool(bakeFloor(*gatherer)), fault == std::string_view("submit 1")) << fault;
    }
}

TEST_F(GpuFault, AFenceThatNeverSignalsIsGivenUp) {
    inject("fence 0");
    const auto gatherer = makeVulkanGatherer({}, {.longestWaitSeconds = 0.05}).value();
    EXPECT_THAT(bakeFloor(*gatherer).error().message,
                HasSubstr("within 0.05 s: it is not lost, but its fence has not"));
    EXPECT_EQ(gatherer->statistics().frames.fenceGiveUps, 1u);
    EXPECT_THAT(bakeFloor(*gatherer).error().message, HasSubstr("its fence has not"));
}

TEST_F(GpuFault, TwoFramesGoOutBeforeTheSchedulerWaits) {
    inject("fence 0");
    const gpu::Device device(gpu::DeviceOptions{});
    gpu::Scheduler scheduler(device, 0.01);
    scheduler.setBudget(10);
    const auto nothing = [](VkCommandBuffer) {};
    for (const uint64_t rays : {3, 3, 4, 25}) EXPECT_TRUE(scheduler.issue(rays, nothing));
    EXPECT_TRUE(scheduler.check());
    EXPECT_FALSE(scheduler.issue(1, nothing));
    EXPECT_FALSE(scheduler.check());
    const FrameStatistics s = scheduler.statistics();
    EXPECT_THAT((std::array{s.frames, s.maxRaysPerFrame, s.maxDispatchesPerFrame, s.totalRays, s.rayBudget,
                            s.oversizeChunks, s.fenceGiveUps}),
                testing::ElementsAre(2, 25, 3, 35, 10, 1, 1));
}

TEST_F(GpuFault, TheProgramSaysWhyAndFinishesOnTheCpu) {
    for (const auto& [fault, message] : {std::pair("lost 1", "the device was lost; finishing on the CPU"),
                                         {"lost 0", "the device was lost; finishing on the CPU"},
                                         {"memory 1", "out of device memory; finishing on the CPU"}}) {
        inject(fault);
        ASSERT_EQ(bake("--device gpu --sky 1 --probe-spacing 1 --report report.json"), 0) << err;
        EXPECT_THAT(err, HasSubstr(message));
        EXPECT_THAT(textIn("report.json"), HasSubstr(", then CPU"));
        EXPECT_NEAR(sample().g, kPi, 0.01);
        EXPECT_NEAR(sample("--probes --at=0,1,0 --normal=0,1,0").g, kPi, 0.1);
    }
}

TEST(FaultLog, BlamesTheMostTellingFaultSinceAPassBegan) {
    gpu::FaultLog log;
    log.add(gpu::FaultKind::FailedDispatch, {"earlier"});
    const gpu::Pass pass(log);
    EXPECT_TRUE(pass.outcome());
    for (const auto& [kind, name] : {std::pair(gpu::FaultKind::Reported, "reported"),
                                     {gpu::FaultKind::FailedDispatch, "dispatch"},
                                     {gpu::FaultKind::Lost, "lost"}}) {
        log.add(kind, {name});
        log.add(gpu::FaultKind::Reported, {"later"});
        EXPECT_EQ(pass.outcome().error().message, name);
    }
    EXPECT_EQ(gpu::Pass(log).outcome().error().message, "lost");
}

}  // namespace
}  // namespace kiln::test
