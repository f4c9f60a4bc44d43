#pragma once

#include <filesystem>
#include <functional>
#include <map>

namespace kiln::cli {

/// Looks at files a few times a second, which also works on network drives and when a save replaces the file.
class FileWatch {
public:
    /// It has changed once it is no longer as it is now. Does nothing for a file that is already watched.
    void add(const std::filesystem::path& file);

    /// Returns when a file has changed since the last call, or `orElse`, which is asked every two seconds, says so; and
    /// then all have been left alone for a moment.
    void waitForChange(const std::function<bool()>& orElse);

private:
    using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

    static Stamp stampOf(const std::filesystem::path& file);
    bool look();

    std::map<std::filesystem::path, Stamp> files_;
};

}  // namespace kiln::cli
