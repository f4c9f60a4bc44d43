#include "kiln/gpu/instance.hpp"

#include <vulkan/vulkan_beta.h>

#include <algorithm>
#include <set>

namespace kiln::gpu {
namespace {

constexpr std::uint32_t kStorageBuffersNeeded = 23;

void check(VkResult result, std::string_view doing) {
    if (result != VK_SUCCESS) refuse(ErrorKind::Device, "Vulkan failed while {}: {}", doing, describe(result));
}

VKAPI_ATTR VkBool32 VKAPI_CALL forwardMessage(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                              VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                              const VkDebugUtilsMessengerCallbackDataEXT* data, void* listener) {
    (*static_cast<std::function<void(std::string_view)>*>(listener))(data->pMessage);
    return VK_FALSE;
}

DeviceKind kindOf(VkPhysicalDeviceType type) {
    switch (type) {
        case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return DeviceKind::Discrete;
        case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return DeviceKind::Integrated;
        case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: return DeviceKind::Virtual;
        default: return DeviceKind::Software;
    }
}

std::uint64_t largestLocalHeap(const Api& vk, VkPhysicalDevice device) {
    VkPhysicalDeviceMemoryProperties memory;
    vk.vkGetPhysicalDeviceMemoryProperties(device, &memory);
    std::uint64_t bytes = 0;
    for (std::uint32_t i = 0; i < memory.memoryHeapCount; ++i) {
        if (memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            bytes = std::max(bytes, memory.memoryHeaps[i].size);
    }
    return bytes;
}

std::optional<std::uint32_t> queueFamilyFor(const Api& vk, VkPhysicalDevice device, VkQueueFlags work) {
    const std::vector<VkQueueFamilyProperties> families = queueFamiliesOf(vk, device);
    for (std::uint32_t i = 0; i < families.size(); ++i) {
        if ((families[i].queueFlags & work) == work) return i;
    }
    return std::nullopt;
}

// `enumerate` is Vulkan's function for an instance's extensions or for a device's.
template <class Enumerate, class... Owner>
std::set<std::string> extensionsOf(Enumerate enumerate, Owner... owner) {
    std::uint32_t count = 0;
    enumerate(owner..., nullptr, &count, nullptr);
    std::vector<VkExtensionProperties> extensions(count);
    enumerate(owner..., nullptr, &count, extensions.data());
    std::set<std::string> names;
    for (const VkExtensionProperties& extension : extensions) names.insert(extension.extensionName);
    return names;
}

// Vulkan does not say whether there are RT cores, but drivers that emulate pipelines offer no ray queries.
void examineRayTracing(const Api& vk, const std::set<std::string>& extensions, PhysicalDevice& device) {
    const auto offers = [&](const char* name) { return extensions.contains(name); };
    if (!std::ranges::all_of(kRayTracingExtensions, offers)) return;
    const bool hardware = offers(VK_KHR_RAY_QUERY_EXTENSION_NAME) && device.info.kind != DeviceKind::Software;
    device.info.rayTracing = hardware ? RayTracing::Hardware : RayTracing::Emulated;

    VkPhysicalDeviceAccelerationStructurePropertiesKHR structures{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR};
    VkPhysicalDeviceRayTracingPipelinePropertiesKHR pipelines{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_PROPERTIES_KHR, &structures};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &pipelines};
    vk.vkGetPhysicalDeviceProperties2(device.handle, &properties);
    device.shaderHandleBytes = pipelines.shaderGroupHandleSize;
    device.rayTracingAlignment = std::max({pipelines.shaderGroupBaseAlignment, pipelines.shaderGroupHandleAlignment,
                                           structures.minAccelerationStructureScratchOffsetAlignment});
}

}  // namespace

std::vector<VkQueueFamilyProperties> queueFamiliesOf(const Api& vk, VkPhysicalDevice device) {
    std::uint32_t count = 0;
    vk.vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    vk.vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
    return families;
}

PhysicalDevice describePhysicalDevice(const Api& vk, VkPhysicalDevice handle) {
    VkPhysicalDeviceProperties core;
    vk.vkGetPhysicalDeviceProperties(handle, &core);
    PhysicalDevice device{handle};
    DeviceInfo& info = device.info;
    info.name = core.deviceName;
    info.vulkanVersion =
        fmt::format("{}.{}", VK_API_VERSION_MAJOR(core.apiVersion), VK_API_VERSION_MINOR(core.apiVersion));
    info.kind = kindOf(core.deviceType);
    info.memoryBytes = largestLocalHeap(vk, handle);
    info.maxBufferBytes = core.limits.maxStorageBufferRange;
    info.maxImageSide = core.limits.maxImageDimension2D;
    info.maxImageLayers = core.limits.maxImageArrayLayers;
    if (core.apiVersion < VK_API_VERSION_1_2) {
        info.problem = "it needs Vulkan 1.2";
        return device;
    }

    VkPhysicalDeviceVulkan11Properties subgroups{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
    VkPhysicalDeviceVulkan12Properties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, &subgroups};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
    vk.vkGetPhysicalDeviceProperties2(handle, &properties);
    info.driver = fmt::format("{} {}", driver.driverName, driver.driverInfo);
    info.maxBufferBytes = std::min(info.maxBufferBytes, subgroups.maxMemoryAllocationSize);
    VkPhysicalDeviceVulkan12Features features12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features12};
    vk.vkGetPhysicalDeviceFeatures2(handle, &features);

    device.anisotropy = features.features.samplerAnisotropy;
    device.nanosecondsPerTick = core.limits.timestampPeriod;
    const std::set<std::string> extensions = extensionsOf(vk.vkEnumerateDeviceExtensionProperties, handle);
    device.portabilitySubset = extensions.contains(VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME);
    examineRayTracing(vk, extensions, device);
    std::optional<std::uint32_t> family = queueFamilyFor(vk, handle, VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT);
    info.draws = family.has_value();
    if (!family) family = queueFamilyFor(vk, handle, VK_QUEUE_COMPUTE_BIT);
    device.queueFamily = family.value_or(0);
    if (!family) info.problem = "it has no compute queue";
    if (!features12.scalarBlockLayout) info.problem = "it lacks scalarBlockLayout";
    if (!(subgroups.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_BALLOT_BIT))
        info.problem = "it lacks subgroup ballots";
    if (core.limits.maxPerStageDescriptorStorageBuffers < kStorageBuffersNeeded) {
        info.problem = fmt::format("it binds fewer than {} storage buffers", kStorageBuffersNeeded);
    }
    return device;
}

Instance::Instance(const DeviceOptions& options) : onValidationMessage_(options.onValidationMessage) {
    const PFN_vkGetInstanceProcAddr find = openLoader();
    if (!find) refuse(ErrorKind::Device, "no Vulkan library is installed");
    const auto versionOf =
        reinterpret_cast<PFN_vkEnumerateInstanceVersion>(find(nullptr, "vkEnumerateInstanceVersion"));
    std::uint32_t version = 0;
    if (!versionOf || versionOf(&version) != VK_SUCCESS || version < VK_API_VERSION_1_2)
        refuse(ErrorKind::Device, "the Vulkan library is older than 1.2");

    const VkApplicationInfo application{
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Kiln", .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo create{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    const char* layer = "VK_LAYER_KHRONOS_validation";
    std::vector<const char*> extensions = options.windowExtensions;
    const VkValidationFeatureEnableEXT hazards = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT features{VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &hazards};
    if (onValidationMessage_) {
        create.pNext = &features;
        create.enabledLayerCount = 1;
        create.ppEnabledLayerNames = &layer;
        extensions.insert(extensions.end(),
                          {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME});
    }
    // Without this the loader hides drivers that are layered on another API, such as MoltenVK.
    const auto enumerate = reinterpret_cast<PFN_vkEnumerateInstanceExtensionProperties>(
        find(nullptr, "vkEnumerateInstanceExtensionProperties"));
    if (extensionsOf(enumerate).contains(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
        extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
        create.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
    create.enabledExtensionCount = std::uint32_t(extensions.size());
    create.ppEnabledExtensionNames = extensions.data();
    const auto createInstance = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"));
    const VkResult created = createInstance(&create, nullptr, &instance_);
    if (created == VK_ERROR_INCOMPATIBLE_DRIVER) refuse(ErrorKind::Device, "{}", describe(created));
    check(created, "starting");
    vk_.loadInstance(find, instance_);
    if (!onValidationMessage_) return;

    const VkDebugUtilsMessengerCreateInfoEXT listen{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = forwardMessage,
        .pUserData = &onValidationMessage_};
    const VkResult listening = vk_.vkCreateDebugUtilsMessengerEXT(instance_, &listen, nullptr, &messenger_);
    if (listening != VK_SUCCESS) vk_.vkDestroyInstance(instance_, nullptr);
    check(listening, "starting validation");
}

Instance::~Instance() {
    if (messenger_) vk_.vkDestroyDebugUtilsMessengerEXT(instance_, messenger_, nullptr);
    vk_.vkDestroyInstance(instance_, nullptr);
}

std::vector<PhysicalDevice> Instance::physicalDevices() const {
    std::uint32_t count = 0;
    // Drivers that are installed but find no hardware of theirs make this call fail.
    if (vk_.vkEnumeratePhysicalDevices(instance_, &count, nullptr) != VK_SUCCESS) return {};
    std::vector<VkPhysicalDevice> handles(count);
    check(vk_.vkEnumeratePhysicalDevices(instance_, &count, handles.data()), "listing devices");
    std::vector<PhysicalDevice> devices(count);
    std::ranges::transform(handles, devices.begin(), [&](auto handle) { return describePhysicalDevice(vk_, handle); });
    return devices;
}

Result<std::vector<DeviceInfo>> listDevices() {
    return attempt([] {
        std::vector<DeviceInfo> infos;
        for (PhysicalDevice& device : Instance().physicalDevices()) infos.push_back(std::move(device.info));
        return infos;
    });
}

}  // namespace kiln::gpu
