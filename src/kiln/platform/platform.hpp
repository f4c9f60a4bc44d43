// Every call that Kiln makes to the operating system, beyond the C++ standard library. A port implements this header.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace kiln::platform {

/// What the platform cannot go beyond, whatever the machine has.
struct Limits {
    int threads = std::numeric_limits<int>::max();
    std::uint64_t memoryBytes = std::numeric_limits<std::uint64_t>::max();
    bool mapsFiles = true;  ///< Whether mapTemporaryFile can work.
};

Limits limits();

/// An open file, which is closed when this is destroyed.
class File {
public:
    File() = default;
    File(File&& other) noexcept : handle_(std::exchange(other.handle_, kClosed)) {}
    ~File() { close(); }

    /// Creates `path` for writing. If `older` exists, the new file gets its mode, owner and group as far as that is
    /// allowed, and is never open to more people than it is.
    std::error_code createLike(const std::filesystem::path& path, const std::filesystem::path& older);

    /// Opens `path` to read and write, or creates it for its owner alone. Does not follow a symbolic link.
    std::error_code openPrivate(const std::filesystem::path& path);

    void close();
    bool isOpen() const { return handle_ != kClosed; }

    /// Takes an exclusive lock, until the file is closed. False if another holds it and `wait` is false.
    bool lock(bool wait) const;

    /// Whether `path` still names this file.
    bool isAt(const std::filesystem::path& path) const;

    std::uint64_t size() const;

    /// False unless all of `bytes` could be filled.
    bool read(std::uint64_t offset, std::span<std::uint8_t> bytes) const;
    std::error_code write(std::uint64_t offset, std::span<const std::uint8_t> bytes) const;
    std::error_code truncate(std::uint64_t size) const;

    /// Returns once what has been written would survive a power cut.
    std::error_code sync() const;

private:
#ifdef _WIN32
    using Handle = std::intptr_t;
#else
    using Handle = int;
#endif
    static constexpr Handle kClosed = -1;
    Handle handle_ = kClosed;
};

/// The same for all names of one file or folder, hard links included. Empty if there is nothing at `path`.
std::string fileIdentity(const std::filesystem::path& path);

/// An absolute path as the disk spells it, as far as it exists: in its own case, and past the links that
/// std::filesystem does not see, such as Windows' junctions.
std::filesystem::path trueName(const std::filesystem::path& path);

/// A path that the user wrote in a file, with forward slashes, as this program must spell it.
std::filesystem::path typedPath(const std::string& text);

/// Maps a new, nameless file of zeros in `folder`. Its disk space is reserved at once, so a full disk is an error here
/// and not a signal later.
std::error_code mapTemporaryFile(const std::filesystem::path& folder, std::size_t bytes, void*& address);
void unmap(void* address, std::size_t bytes);

/// Takes a mapped file's pages out of this process's memory. They keep their contents.
void evictPages(void* address, std::size_t bytes);

/// A hint, for memory that is aligned to 2 MiB.
void preferHugePages(void* address, std::size_t bytes);

/// Makes the process's allocator give freed blocks of at least this size straight back to the system.
void releaseFreedBlocksFrom(std::size_t bytes);

/// The most memory that this process has held.
std::uint64_t peakResidentBytes();

/// Opens a shared library for the life of the process. Null if that fails, and `problem` then says why.
void* openLibrary(const char* name, std::string& problem);
void* findSymbol(void* library, const char* name);

/// The running program's file, with links resolved. Empty if that cannot be found.
std::filesystem::path executablePath();

/// Lets a server's socket take a port that a stopped server has just left, but not one that is in use.
void allowQuickRebind(std::intptr_t socket);

/// Lets the system calls of other threads run, where they wait for this one. Call it now and then during long work.
void serveOtherThreads();

/// The CPU time that the calling thread has used.
double threadCpuSeconds();

/// Whether standard error is a terminal that understands escape codes.
bool stderrIsTerminal();

/// Writes UTF-8 to standard error.
void writeError(std::string_view text);

/// Sets up a process that Kiln owns. Returns main's arguments in UTF-8.
std::vector<std::string> startProgram(int argc, const char* const* argv);

}  // namespace kiln::platform
