#pragma once

#include "kiln/core/bytes.hpp"
#include "kiln/core/result.hpp"
#include "kiln/platform/platform.hpp"

namespace kiln {

inline constexpr std::uint64_t kMaxFileBytes = 0xffffffffu;

/// The whole of a regular file.
Result<Bytes> readFile(const std::filesystem::path& path);

/// An atomically written file: it has a temporary name until `commit` renames it. It takes the mode of any file that it
/// replaces, and that file's owner and group as far as is allowed.
class OutputFile {
public:
    /// Fails at once if `path` cannot be written.
    static Result<OutputFile> create(const std::filesystem::path& path);

    OutputFile(OutputFile&&) = default;
    ~OutputFile();

    /// An error is kept for `commit` to report.
    void write(ByteSpan bytes);

    /// Syncs to the disk, so that `commit` is unlikely to fail afterwards.
    Status flush();

    Status commit();

private:
    OutputFile() = default;

    std::filesystem::path name_;  // As it was given, for messages.
    std::filesystem::path path_, temporary_;
    platform::File file_;
    std::uint64_t size_ = 0;
    std::error_code error_;
};

/// Writes atomically, through an OutputFile.
Status writeFile(const std::filesystem::path& path, ByteSpan bytes);

/// The absolute path that a write would go to, with symbolic links resolved. Neither it nor a link's target need exist.
std::filesystem::path followLinks(const std::filesystem::path& path);

/// Whether two paths lead to one place. Neither need exist.
bool isSameFile(const std::filesystem::path& a, const std::filesystem::path& b);

/// Makes the parents too. The folder may exist already.
Status makeFolder(const std::filesystem::path& path);

}  // namespace kiln
