#pragma once

#include <memory>

#include "kiln/gpu/instance.hpp"

namespace kiln::gpu {

/// Owns one Vulkan object, and destroys it with the function that it is given.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

/// A logical device with one compute queue. For one thread at a time.
class Device {
public:
    explicit Device(const DeviceOptions& options);

    const DeviceInfo& info() const { return physical_.info; }
    VkDevice handle() const { return device_.get(); }
    const VolkDeviceTable& vk() const { return vk_; }

    /// Calls `create(device, &info, allocator, &handle)` and takes ownership of the handle.
    template <class Info, class Handle, class Destroy>
    Owned<Handle> make(VkResult(VKAPI_PTR* create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                       Destroy destroy, const Info& createInfo, std::string_view doing) const {
        Handle made = VK_NULL_HANDLE;
        check(create(handle(), &createInfo, nullptr, &made), doing);
        return own(made, destroy);
    }

    template <class Handle, class Destroy>
    Owned<Handle> own(Handle made, Destroy destroy) const {
        return {made, [destroy, device = handle()](Handle object) { destroy(device, object, nullptr); }};
    }

    /// The first memory type among `allowed` that has all of `flags`.
    std::optional<std::uint32_t> memoryType(std::uint32_t allowed, VkMemoryPropertyFlags flags) const;

    /// Records commands, submits them and waits for their fence. They see all earlier work, and the host sees theirs.
    void run(std::string_view doing, const std::function<void(VkCommandBuffer)>& record);

    /// Makes later commands wait for, and see, what earlier ones wrote.
    void barrier(VkCommandBuffer commands) const;

private:
    Instance instance_;
    PhysicalDevice physical_;
    VolkDeviceTable vk_{};
    Owned<VkDevice> device_;
    VkQueue queue_ = VK_NULL_HANDLE;
    Owned<VkCommandPool> pool_;
    VkCommandBuffer commands_ = VK_NULL_HANDLE;
    Owned<VkFence> fence_;
};

}  // namespace kiln::gpu
