#include "spill.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <fstream>

#include "kiln/core/bytes.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/core/result.hpp"

namespace kiln::cli {
namespace {

constexpr size_t kSmallestSpilled = 256 << 10;

constexpr auto kBetweenLooks = std::chrono::milliseconds(1);

// Each thread can fill a few gigabytes a second, so this much may be added between two looks.
uint64_t marginBytes() { return uint64_t(24 + 4 * threadCount()) << 20; }

// Files' pages count twice, so that they take only half of the room that is left, and a late look does no harm.
// 0 where the system does not say, and then it pages the files out as it needs to.
uint64_t pressureBytes() {
    uint64_t mapped = 0, resident = 0, ofFiles = 0;
    std::ifstream("/proc/self/statm") >> mapped >> resident >> ofFiles;
    return (resident + ofFiles) * uint64_t(sysconf(_SC_PAGESIZE));
}

// The room is claimed at once, so that a full disk is an error here and not a signal later.
void* mapNewFile(const std::filesystem::path& folder, size_t bytes) {
    std::string name = (folder / ".kiln-tiles-XXXXXX").string();
    const int file = mkstemp(name.data());
    int error = file < 0 ? errno : 0;
    void* address = MAP_FAILED;
    if (file >= 0) {
        unlink(name.c_str());
        error = posix_fallocate(file, 0, off_t(bytes));
        if (error == 0) address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (error == 0 && address == MAP_FAILED) error = errno;
        close(file);
    }
    if (error != 0)
        refuse("cannot keep {} of tiles in '{}': {}", formatBytes(bytes), folder.string(), std::strerror(error));
    return address;
}

}  // namespace

uint64_t Spill::workingBytes() { return marginBytes() + (16 << 20); }

Spill::Spill(std::filesystem::path folder, uint64_t capBytes)
    : folder_(std::move(folder)),
      before_(std::pmr::set_default_resource(this)),
      limitBytes_(capBytes - marginBytes()),
      watcher_([this](const std::stop_token& stop) {
          for (; !stop.stop_requested(); std::this_thread::sleep_for(kBetweenLooks)) Spill::beforeTask();
      }) {
#ifdef __GLIBC__
    // Otherwise this threshold rises, and freed blocks stay with the process.
    mallopt(M_MMAP_THRESHOLD, kSmallestSpilled);
#endif
}

Spill::~Spill() { std::pmr::set_default_resource(before_); }

void* Spill::do_allocate(size_t bytes, size_t alignment) {
    if (bytes < kSmallestSpilled) return std::memset(before_->allocate(bytes, alignment), 0, bytes);
    void* address = mapNewFile(folder_, bytes);
    const std::lock_guard lock(mutex_);
    mappings_[address] = bytes;
    return address;
}

void Spill::do_deallocate(void* address, size_t bytes, size_t alignment) {
    if (bytes < kSmallestSpilled) return before_->deallocate(address, bytes, alignment);
    std::unique_lock lock(mutex_);
    mappings_.erase(address);
    lock.unlock();
    munmap(address, bytes);
}

// A shared mapping's pages go back to the file, which the system keeps cached only while it has room.
void Spill::beforeTask() {
    const auto isDue = [this] { return std::chrono::steady_clock::now() >= nextLook_.load(); };
    if (!isDue()) return;
    // Other tasks wait here meanwhile, or they would fill pages faster than these are dropped.
    const std::lock_guard lock(mutex_);
    if (!isDue()) return;
    if (pressureBytes() >= limitBytes_) {
        for (const auto& [address, size] : mappings_) madvise(address, size, MADV_DONTNEED);
    }
    nextLook_ = std::chrono::steady_clock::now() + kBetweenLooks;
}

}  // namespace kiln::cli
