#include "kiln/render/pass_timer.hpp"

#include <utility>

namespace kiln {
namespace {

constexpr std::array kPasses{&PassTimes::uploads, &PassTimes::shadows, &PassTimes::reflections,
                             &PassTimes::mirror,  &PassTimes::colour,  &PassTimes::resolve};
constexpr uint32_t kStamps = kPasses.size() + 1;

}  // namespace

PassTimer::PassTimer(const gpu::Device& device, const RendererOptions& options)
    : device_(device), stampsIn_(options.framesInFlight) {
    if (!options.timesPasses) return;
    pool_ = device.make(device.vk().vkCreateQueryPool, device.vk().vkDestroyQueryPool,
                        {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP,
                         kStamps * options.framesInFlight},
                        "making timestamps");
}

void PassTimer::beginFrame(VkCommandBuffer commands, size_t slot) {
    if (!pool_) return;
    collect(slot_ = slot);
    device_.vk().vkCmdResetQueryPool(commands, pool_.get(), kStamps * slot, kStamps);
    endPass(commands);
}

void PassTimer::endPass(VkCommandBuffer commands) {
    if (pool_)
        device_.vk().vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool_.get(),
                                         kStamps * slot_ + stampsIn_[slot_]++);
}

void PassTimer::collect(size_t slot) {
    std::array<uint64_t, kStamps> ticks{};
    if (std::exchange(stampsIn_[slot], 0) < kStamps ||
        device_.vk().vkGetQueryPoolResults(device_.handle(), pool_.get(), kStamps * slot, kStamps, sizeof(ticks),
                                           ticks.data(), sizeof(ticks[0]), VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
        return;
    for (size_t i = 0; i < kPasses.size(); ++i)
        times_.*kPasses[i] = double(ticks[i + 1] - ticks[i]) * device_.nanosecondsPerTick() / 1e6;
}

}  // namespace kiln
