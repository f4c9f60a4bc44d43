#include "kiln/core/file.hpp"

#include <cerrno>
#include <deque>
#include <fstream>
#include <random>

namespace kiln {
namespace {

namespace fs = std::filesystem;

Error cannot(const char* verb, const fs::path& path, std::string_view why) {
    return fail(ErrorKind::System, "cannot {} '{}': {}", verb, path.string(), why);
}

}  // namespace

Result<Bytes> readFile(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error) return cannot("read", path, error.message());
    if (!fs::is_regular_file(status)) return cannot("read", path, "it is not a regular file");
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) return cannot("read", path, error.message());
    if (size > kMaxFileBytes) return fail("'{}' has {} bytes, and the limit for a file is 4 GiB", path.string(), size);

    return attempt([&] {
        std::ifstream stream(path, std::ios::binary);
        Bytes bytes(stream ? size : 0);
        stream.read(reinterpret_cast<char*>(bytes.data()), std::streamsize(bytes.size()));
        if (!stream) throw Failure(cannot("read", path, std::generic_category().message(errno != 0 ? errno : EIO)));
        return bytes;
    });
}

Result<OutputFile> OutputFile::create(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (status.type() == fs::file_type::none) return cannot("write", path, error.message());
    if (!path.has_filename() || (fs::exists(status) && !fs::is_regular_file(status))) {
        return cannot("write", path, "it is not a regular file");
    }
    OutputFile output;
    // A symbolic link stays a link, and its target is replaced.
    output.path_ = followLinks(path);
    output.name_ = path;
    output.temporary_ = output.path_.parent_path() / fmt::format(".kiln-{:08x}.tmp", std::random_device()());
    error = output.file_.createLike(output.temporary_, output.path_);
    if (error) return cannot("write", path, error.message());
    return output;
}

OutputFile::~OutputFile() {
    if (!file_.isOpen()) return;
    file_.close();
    fs::remove(temporary_, error_);
}

void OutputFile::write(ByteSpan bytes) {
    if (!error_) error_ = file_.write(std::exchange(size_, size_ + bytes.size()), bytes);
}

// Without the sync, a power cut after the rename could leave an empty file in place of the older one.
Status OutputFile::flush() {
    if (!error_) error_ = file_.sync();
    return error_ ? cannot("write", name_, error_.message()) : Status();
}

Status OutputFile::commit() {
    if (Status flushed = flush(); !flushed) return flushed;
    file_.close();
    std::error_code error;
    fs::rename(temporary_, path_, error);
    if (!error) return {};
    fs::remove(temporary_, error_);
    return cannot("write", name_, error.message());
}

fs::path followLinks(const fs::path& path) {
    constexpr int kMaxLinks = 40;  // As in Linux, so that a loop ends.
    std::error_code ignored;
    const fs::path whole = fs::absolute(path, ignored);
    fs::path resolved = whole.root_path();
    const fs::path below = whole.relative_path();
    std::deque<fs::path> pending(below.begin(), below.end());
    for (int links = 0; !pending.empty();) {
        const fs::path part = pending.front();
        pending.pop_front();
        if (part.empty() || part == ".") continue;
        resolved = part == ".." ? resolved.parent_path() : resolved / part;
        if (!fs::is_symlink(resolved, ignored) || ++links > kMaxLinks) continue;
        const fs::path target = fs::read_symlink(resolved, ignored);
        pending.insert(pending.begin(), target.begin(), target.end());
        resolved = resolved.parent_path();
    }
    return platform::trueName(resolved);
}

bool isSameFile(const fs::path& a, const fs::path& b) { return followLinks(a) == followLinks(b); }

Status makeFolder(const fs::path& path) {
    std::error_code error;
    fs::create_directories(path, error);
    return error ? cannot("make the folder", path, error.message()) : Status();
}

Status writeFile(const fs::path& path, ByteSpan bytes) {
    Result<OutputFile> file = OutputFile::create(path);
    if (!file) return file.error();
    file->write(bytes);
    return file->commit();
}

}  // namespace kiln
