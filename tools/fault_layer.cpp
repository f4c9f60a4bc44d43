// A Vulkan layer that makes the newest device fail, as KILN_FAULT says when that is opened: a kind, a space, and how
// many dispatches go well first.
//   lost     The device is lost.
//   submit   One submission fails.
//   fence    Fences never signal. Destroying the device would then hang, so it aborts.
//   memory   Allocations fail.
//   silence  Dispatches do nothing, and report nothing.
#include <vulkan/vk_layer.h>

#include <cstdlib>
#include <map>
#include <sstream>
#include <string>

namespace {

PFN_vkGetInstanceProcAddr nextForInstance = nullptr;
PFN_vkGetDeviceProcAddr nextForDevice = nullptr;
VkDevice newestDevice = VK_NULL_HANDLE;
std::string fault;
long dispatchesLeft = 0;

bool isDue(const char* kind) { return dispatchesLeft <= 0 && fault == kind; }

#define NEXT(name) reinterpret_cast<PFN_##name>(nextForDevice(newestDevice, #name))

// Takes this layer's link off the loader's chain.
template <class Info>
auto takeLink(const void* chain, VkStructureType type) {
    auto* info = static_cast<Info*>(const_cast<void*>(chain));
    while (info->sType != type || info->function != VK_LAYER_LINK_INFO)
        info = static_cast<Info*>(const_cast<void*>(info->pNext));
    auto* link = info->u.pLayerInfo;
    info->u.pLayerInfo = link->pNext;
    return link;
}

VkResult createInstance(const VkInstanceCreateInfo* create, const VkAllocationCallbacks* allocator, VkInstance* made) {
    nextForInstance = takeLink<VkLayerInstanceCreateInfo>(create->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                          ->pfnNextGetInstanceProcAddr;
    return reinterpret_cast<PFN_vkCreateInstance>(nextForInstance(nullptr, "vkCreateInstance"))(create, allocator,
                                                                                                made);
}

VkResult createDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* create,
                      const VkAllocationCallbacks* allocator, VkDevice* made) {
    const VkLayerDeviceLink* link =
        takeLink<VkLayerDeviceCreateInfo>(create->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    nextForDevice = link->pfnNextGetDeviceProcAddr;
    const char* asked = std::getenv("KILN_FAULT");
    std::istringstream(asked ? asked : "none 0") >> fault >> dispatchesLeft;
    const auto next = reinterpret_cast<PFN_vkCreateDevice>(link->pfnNextGetInstanceProcAddr(nullptr, "vkCreateDevice"));
    const VkResult result = next(physical, create, allocator, made);
    newestDevice = *made;
    return result;
}

void destroyDevice(VkDevice device, const VkAllocationCallbacks* allocator) {
    if (isDue("fence")) std::abort();
    NEXT(vkDestroyDevice)(device, allocator);
}

void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    if (!isDue("silence")) NEXT(vkCmdDispatch)(commands, x, y, z);
    --dispatchesLeft;
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* submissions, VkFence fence) {
    if (!isDue("submit"))
        return NEXT(vkQueueSubmit)(queue, count, submissions, isDue("fence") ? VK_NULL_HANDLE : fence);
    fault = "none";
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

VkResult waitForFences(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 all, uint64_t timeout) {
    const VkResult result = NEXT(vkWaitForFences)(device, count, fences, all, timeout);
    return isDue("lost") ? VK_ERROR_DEVICE_LOST : result;
}

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks* allocator,
                  VkDeviceMemory* made) {
    return isDue("memory") ? VK_ERROR_OUT_OF_DEVICE_MEMORY : NEXT(vkAllocateMemory)(device, info, allocator, made);
}

template <class Function>
PFN_vkVoidFunction untyped(Function* function) {
    return reinterpret_cast<PFN_vkVoidFunction>(function);
}

}  // namespace

extern "C" PFN_vkVoidFunction findForDevice(VkDevice device, const char* name) {
    const std::map<std::string, PFN_vkVoidFunction> own{{"vkGetDeviceProcAddr", untyped(findForDevice)},
                                                        {"vkDestroyDevice", untyped(destroyDevice)},
                                                        {"vkCmdDispatch", untyped(dispatch)},
                                                        {"vkQueueSubmit", untyped(submit)},
                                                        {"vkWaitForFences", untyped(waitForFences)},
                                                        {"vkAllocateMemory", untyped(allocate)}};
    return own.contains(name) ? own.at(name) : nextForDevice(device, name);
}

extern "C" PFN_vkVoidFunction findForInstance(VkInstance instance, const char* name) {
    const std::map<std::string, PFN_vkVoidFunction> own{{"vkGetInstanceProcAddr", untyped(findForInstance)},
                                                        {"vkCreateInstance", untyped(createInstance)},
                                                        {"vkCreateDevice", untyped(createDevice)}};
    return own.contains(name) ? own.at(name) : nextForInstance(instance, name);
}
