#include "commands.hpp"
#include "kiln/gather/cpu/cpu_gatherer.hpp"
#include "kiln/gpu/device_info.hpp"
#include "terminal.hpp"

namespace kiln::cli {

void run(const DevicesCommand& /*command*/) {
    fmt::print("cpu    {}\n", makeCpuGatherer()->name());
    Result<std::vector<gpu::DeviceInfo>> devices = gpu::listDevices();
    if (!devices || devices->empty()) {
        return fmt::print("gpu    none: {}\n", devices ? "Vulkan finds no device" : devices.error().message);
    }
    constexpr std::array kKinds{"discrete", "integrated", "virtual", "software, which auto never takes"};
    for (size_t i = 0; i < devices->size(); ++i) {
        const gpu::DeviceInfo& device = devices.value()[i];
        fmt::print("gpu:{}  {} ({})\n", i, printable(device.name), kKinds.at(size_t(device.kind)));
        fmt::print("       Vulkan {}, {}\n", device.vulkanVersion, printable(device.driver));
        fmt::print("       {} MiB of memory, {} MiB in one buffer\n", device.memoryBytes >> 20,
                   device.maxBufferBytes >> 20);
        if (device.rayTracing != gpu::RayTracing::None)
            fmt::print("       Ray tracing: {}\n",
                       device.rayTracing == gpu::RayTracing::Hardware ? "in hardware" : "emulated");
        if (!device.problem.empty()) fmt::print("       Cannot be used: {}\n", device.problem);
    }
}

}  // namespace kiln::cli
