// Files and the terminal, on Linux, macOS and Emscripten.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kiln/platform/posix.hpp"

namespace kiln::platform {
namespace {

using Path = std::filesystem::path;
using FileStatus = struct stat;

std::string identityOf(const FileStatus& status) {
    return std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino);
}

// pread and pwrite may move fewer bytes than they are asked to.
template <class Byte, class Transfer>
bool transferAll(int file, std::uint64_t offset, std::span<Byte> bytes, Transfer transfer) {
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t moved = transfer(file, bytes.data() + done, bytes.size() - done, off_t(offset + done));
        if (moved == 0 || (moved < 0 && errno != EINTR)) return false;
        done += moved > 0 ? std::size_t(moved) : 0;
    }
    return true;
}

}  // namespace

std::error_code File::createLike(const Path& path, const Path& older) {
    FileStatus old{};
    const bool replaces = stat(older.c_str(), &old) == 0;
    handle_ = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
    if (!isOpen() || !replaces) return errorUnless(isOpen());
    const bool sameGroup = fchown(handle_, old.st_uid, old.st_gid) == 0 || fchown(handle_, uid_t(-1), old.st_gid) == 0;
    // Another group gets only what everyone had. Drives without modes refuse this, and lose nothing by it.
    fchmod(handle_, sameGroup ? old.st_mode & 0777 : (old.st_mode & 0707) | (old.st_mode & 07) << 3);
    return {};
}

std::error_code File::openPrivate(const Path& path) {
    close();
    handle_ = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    return errorUnless(isOpen());
}

void File::close() {
    if (isOpen()) ::close(std::exchange(handle_, kClosed));
}

// A file system without locks counts as having given one.
bool File::lock(bool wait) const {
    while (flock(handle_, wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0) {
        if (errno != EINTR) return errno != EWOULDBLOCK;
    }
    return true;
}

bool File::isAt(const Path& path) const {
    FileStatus status{};
    return fstat(handle_, &status) == 0 && identityOf(status) == fileIdentity(path);
}

std::uint64_t File::size() const {
    FileStatus status{};
    return fstat(handle_, &status) == 0 ? std::uint64_t(status.st_size) : 0;
}

bool File::read(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
    return transferAll(handle_, offset, bytes, pread);
}

std::error_code File::write(std::uint64_t offset, std::span<const std::uint8_t> bytes) const {
    return errorUnless(transferAll(handle_, offset, bytes, pwrite));
}

std::error_code File::truncate(std::uint64_t size) const { return errorUnless(ftruncate(handle_, off_t(size)) == 0); }
std::error_code File::sync() const { return syncToDisk(handle_); }

std::string fileIdentity(const Path& path) {
    FileStatus status{};
    return stat(path.c_str(), &status) == 0 ? identityOf(status) : "";
}

bool stderrIsTerminal() {
    const char* kind = std::getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && std::string_view(kind) == "dumb");
}

void writeError(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace kiln::platform
