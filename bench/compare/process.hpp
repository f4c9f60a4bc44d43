#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kiln::bench {

using Words = std::vector<std::string>;

struct ProcessCost {
    double seconds = 0;
    double peakBytes = 0;
};

/// Runs a program to its end, with all its output in `log`. Throws a Failure unless it succeeds.
ProcessCost runProcess(Words words, const std::filesystem::path& log);

bool isOnPath(const std::string& program);

}  // namespace kiln::bench
