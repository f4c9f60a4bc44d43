#pragma once

#include <string_view>

namespace kiln {

/// A rough share of a whole bake, from the share of one of its stages.
double overallFraction(std::string_view stage, double fraction);

}  // namespace kiln
