#include "kiln/bake/stages.hpp"

#include <array>

namespace kiln {
namespace {

// The share of a usual bake's frames that have gone by when each stage ends.
constexpr std::array<std::pair<std::string_view, double>, 11> kStageEnds{{{"preparing", 0.02},
                                                                          {"unwrapping", 0.05},
                                                                          {"placing texels", 0.07},
                                                                          {"direct light", 0.15},
                                                                          {"light cache", 0.25},
                                                                          {"bounces", 0.88},
                                                                          {"placing probes", 0.89},
                                                                          {"probe lights", 0.9},
                                                                          {"probe bounces", 0.95},
                                                                          {"occlusion", 0.97},
                                                                          {"shadow mask", 0.99}}};

}  // namespace

double overallFraction(std::string_view stage, double fraction) {
    double begin = 0;
    for (const auto& [name, end] : kStageEnds) {
        if (stage.starts_with(name)) return begin + (end - begin) * fraction;
        begin = end;
    }
    return begin;
}

}  // namespace kiln
