#include "kiln/jobs/archive.hpp"

#include "kiln/core/hash.hpp"

namespace kiln {
namespace {

constexpr std::array<char, 8> kMagic{'K', 'I', 'L', 'N', 'J', 'O', 'B', '1'};

// Small enough to be hashed while it is still in the cache, and to be paged out again under a memory cap.
constexpr size_t kBlockBytes = 1 << 20;

}  // namespace

Archive Archive::toWrite(const std::filesystem::path& path, const BakeKey& key) {
    Archive archive(path);
    archive.output_.emplace(OutputFile::create(path).value());
    auto magic = kMagic;
    archive(magic, archive.key_ = key);
    return archive;
}

Archive Archive::toRead(const std::filesystem::path& path, const std::optional<BakeKey>& key) {
    Archive archive(path);
    std::error_code error;
    archive.fileBytes_ = std::filesystem::file_size(path, error);
    if (!error) archive.input_.open(path, std::ios::binary);
    if (!archive.input_.is_open())
        refuse(ErrorKind::System, "cannot read '{}': {}", path.string(),
               error ? error.message() : std::generic_category().message(errno));
    std::array<char, 8> magic{};
    archive(magic, archive.key_);
    if (magic != kMagic || archive.key_.build != BakeKey::thisBuild())
        refuse("'{}' was made by another build of Kiln: every step of a job needs one from the same source",
               path.string());
    if (key && archive.key_ != *key) refuse("'{}' is of another job", path.string());
    return archive;
}

size_t Archive::count(uint64_t items, size_t bytesEach) {
    transfer(items);
    if (isReading() && items > fileBytes_ / bytesEach) refuse("'{}' is cut short", path_.string());
    return items;
}

void Archive::bytes(std::span<uint8_t> data) {
    uint64_t checksum = 0, stored = 0;
    for (size_t at = 0; at < data.size(); at += kBlockBytes) {
        const std::span<uint8_t> block = data.subspan(at, std::min(kBlockBytes, data.size() - at));
        if (output_) {
            output_->write(block);
        } else {
            input_.read(reinterpret_cast<char*>(block.data()), std::streamsize(block.size()));
        }
        checksum = hashBytes(block, checksum);
    }
    if (output_) return output_->write(bytesOfOne(checksum));
    if (!input_.read(reinterpret_cast<char*>(&stored), sizeof(stored))) refuse("'{}' is cut short", path_.string());
    if (stored != checksum) refuse("'{}' is damaged", path_.string());
}

}  // namespace kiln
