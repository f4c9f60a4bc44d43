#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>
#include <thread>

#include "kiln/core/paging.hpp"

namespace kiln::cli {

/// While it lives, the baker's large arrays lie in nameless files, and only the part that is being worked on is in
/// memory. Those arrays must be freed before it is.
class Spill : public PagingResource {
public:
    /// The least room that it needs under the cap.
    static std::uint64_t workingBytes();

    Spill(std::filesystem::path folder, std::uint64_t capBytes);
    ~Spill() override;

private:
    void* do_allocate(std::size_t bytes, std::size_t alignment) override;
    void do_deallocate(void* address, std::size_t bytes, std::size_t alignment) override;
    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
    void beforeTask() override;

    std::filesystem::path folder_;
    std::pmr::memory_resource* before_;
    std::uint64_t limitBytes_;
    std::atomic<std::chrono::steady_clock::time_point> nextLook_{};
    std::mutex mutex_;
    std::map<void*, std::size_t> mappings_;
    std::jthread watcher_;  // For work that is not in parallel loops.
};

}  // namespace kiln::cli
