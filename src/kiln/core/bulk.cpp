#include "kiln/core/bulk.hpp"

#include <algorithm>
#include <cstring>

#include "kiln/core/spill.hpp"
#include "kiln/platform/platform.hpp"

namespace kiln {
namespace {

constexpr std::size_t kHugePage = 2 << 20;

// The bytes before the first huge page that lies wholly in the memory, and the number of those pages.
std::pair<std::size_t, std::size_t> hugePagesIn(const void* memory, std::size_t bytes) {
    const std::size_t before = std::min(bytes, -reinterpret_cast<std::uintptr_t>(memory) % kHugePage);
    return {before, (bytes - before) / kHugePage};
}

}  // namespace

void preferHugePages(void* memory, std::size_t bytes) {
    const auto [before, pages] = hugePagesIn(memory, bytes);
    if (pages > 0) platform::preferHugePages(static_cast<char*>(memory) + before, pages * kHugePage);
}

BulkMemory BulkMemory::current() { return {Spill::current()}; }

void* BulkMemory::allocate(std::size_t bytes) const {
    if (spill && bytes >= Spill::kMinSpilledBytes) return spill->allocate(bytes);
    auto* const first = static_cast<char*>(::operator new(bytes));
    preferHugePages(first, bytes);
    const std::size_t before = hugePagesIn(first, bytes).first, pages = hugePagesIn(first, bytes).second;
    const std::size_t after = before + pages * kHugePage;
    parallelFor(pages + 2, pages > 0 ? 1 : 2, [&](std::size_t part) {
        const std::size_t begin = part == 0 ? 0 : before + (part - 1) * kHugePage;
        std::memset(first + begin, 0, part == 0 ? before : begin == after ? bytes - after : kHugePage);
    });
    return first;
}

void BulkMemory::deallocate(void* memory, std::size_t bytes) const {
    if (spill && bytes >= Spill::kMinSpilledBytes) return spill->deallocate(memory);
    ::operator delete(memory);
}

}  // namespace kiln
