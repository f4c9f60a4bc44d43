#include "kiln/session/checkpoint.hpp"

#include "kiln/core/hash.hpp"

namespace kiln {
namespace {

constexpr std::array<char, 8> kCheckpointMagic{'K', 'I', 'L', 'N', 'C', 'K', 'P', '1'};
constexpr size_t kMaxParts = 3;

// A value with its own checksum, so that a damaged length is never taken for a record that was cut short.
template <class T>
struct Checksummed {
    T value;
    uint64_t checksum = hashValues(0, value);

    bool isIntact() const { return checksum == hashValues(0, value); }
};

struct FileHeader {
    std::array<char, 8> magic;
    BakeKey key;
};

struct RecordHeader {
    Checkpoint::Entry entry;
    std::array<uint64_t, kMaxParts> sizes;
    uint64_t checksumOfParts;  // Seeded by the key: where files have no locks, another bake may have written here.
};

template <class T>
bool readValue(const platform::File& file, uint64_t offset, T& value) {
    return file.read(offset, {reinterpret_cast<uint8_t*>(&value), sizeof(T)});
}

}  // namespace

Checkpoint::Checkpoint(std::filesystem::path path, const BakeKey& key, Progress& progress)
    : path_(std::move(path)), key_(key), progress_(progress) {
    while (!failed_ && openAndLock()) {
        if (const char* problem = scan()) {
            setAside(problem);
        } else {
            if (const std::error_code error = file_.truncate(end_)) giveUp(error);
            break;
        }
    }
}

void Checkpoint::setAside(const char* problem) {
    found_.clear();
    end_ = 0;
    const std::string aside = path_.string() + ".old";
    std::error_code error;
    std::filesystem::rename(path_, aside, error);
    file_.close();
    if (error) return giveUp(error);
    progress_.warn(fmt::format("the checkpoint {}, so it is set aside as '{}'", problem, aside));
}

Checkpoint::~Checkpoint() {
    if (std::error_code ignored; file_.isOpen() && (discarded_ || end_ == 0)) std::filesystem::remove(path_, ignored);
}

// The bake that held the lock may have removed the file, so this retries until the locked file is the one at the path.
bool Checkpoint::openAndLock() {
    for (bool told = false;;) {
        if (const std::error_code error = file_.openPrivate(path_)) {
            giveUp(error);
            return false;
        }
        if (!file_.lock(false)) {
            if (!std::exchange(told, true))
                progress_.warn("another bake has the same output, so this one waits for it");
            file_.lock(true);
        }
        if (file_.isAt(path_)) return true;
    }
}

// Returns what is wrong with the file, or null. A truncated last record is normal after a kill.
const char* Checkpoint::scan() {
    constexpr const char* kDamaged = "is damaged";
    const uint64_t size = file_.size();
    if (size == 0) return nullptr;
    Checksummed<FileHeader> header{};
    if (!readValue(file_, 0, header) || !header.isIntact()) return kDamaged;
    if (header.value.magic != kCheckpointMagic || header.value.key.build != key_.build)
        return "is of another build of Kiln";
    if (header.value.key.scene != key_.scene) return "is of another scene";
    if (header.value.key.settings != key_.settings) return "is of other settings";

    Bytes part;
    Checksummed<RecordHeader> record{};
    for (uint64_t offset = sizeof(header); readValue(file_, offset, record); end_ = offset) {
        if (!record.isIntact()) return kDamaged;
        const uint64_t start = offset += sizeof(record);
        uint64_t checksum = hashValues(0, key_);
        for (const uint64_t bytes : record.value.sizes) {
            if (bytes > size - offset) return nullptr;
            part.resize(bytes);
            if (!file_.read(offset, part)) return kDamaged;
            checksum = hashBytes(part, checksum);
            offset += bytes;
        }
        if (checksum != record.value.checksumOfParts) return kDamaged;
        const Entry& entry = record.value.entry;
        found_.insert_or_assign({entry.job, entry.firstPoint}, Found{entry, start, offset - start});
    }
    return nullptr;
}

const Checkpoint::Entry* Checkpoint::next(uint64_t job, uint64_t point) const {
    const auto found = found_.lower_bound({job, point});
    return found != found_.end() && found->first.first == job ? &found->second.entry : nullptr;
}

bool Checkpoint::read(const Entry& entry, std::span<const std::span<uint8_t>> parts) const {
    const Found& found = found_.at({entry.job, entry.firstPoint});
    uint64_t offset = found.offset;
    for (const std::span<uint8_t> part : parts) {
        if (!file_.read(offset, part)) return false;
        offset += part.size();
    }
    return offset == found.offset + found.bytes;
}

void Checkpoint::append(const Entry& entry, std::span<const ByteSpan> parts) {
    if (failed_) return;
    RecordHeader header{entry, {}, hashValues(0, key_)};
    for (size_t p = 0; p < kMaxParts; ++p) {
        const ByteSpan part = p < parts.size() ? parts[p] : ByteSpan();
        header.sizes[p] = part.size();
        header.checksumOfParts = hashBytes(part, header.checksumOfParts);
    }
    uint64_t offset = end_;
    std::error_code error;
    const auto put = [&](ByteSpan bytes) {
        if (!error) error = file_.write(std::exchange(offset, offset + bytes.size()), bytes);
    };
    if (end_ == 0) put(bytesOfOne(Checksummed<FileHeader>{{kCheckpointMagic, key_}}));
    put(bytesOfOne(Checksummed<RecordHeader>{header}));
    std::ranges::for_each(parts, put);
    if (error) return giveUp(error);
    end_ = offset;
}

void Checkpoint::giveUp(std::error_code error) {
    failed_ = true;
    progress_.warn(fmt::format("cannot keep a checkpoint in '{}': {}", path_.string(), error.message()));
    // On a full disk, the output needs the room more.
    if (!file_.isOpen() || file_.truncate(0)) return;
    found_.clear();
    end_ = 0;
}

}  // namespace kiln
