#pragma once

#include "support/stage.hpp"

namespace kiln::test {

/// One test body, run on the CPU and on the GPU.
class OnEveryDevice : public testing::TestWithParam<Device> {
protected:
    Stage stage{GetParam()};
};

inline std::string nameOfDevice(const testing::TestParamInfo<Device>& info) {
    return info.param == Device::Cpu ? "Cpu" : "Gpu";
}

/// `Suite` is another name for OnEveryDevice.
#define KILN_ON_EVERY_DEVICE(Suite) \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(Device::Cpu, Device::Gpu), nameOfDevice)

}  // namespace kiln::test
