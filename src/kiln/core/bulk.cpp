#include "kiln/core/bulk.hpp"

#include <algorithm>
#include <cstring>

#include "kiln/core/spill.hpp"
#include "kiln/platform/platform.hpp"

namespace kiln {
namespace {

constexpr std::size_t kHugePage = 2 << 20;

// The huge pages that lie wholly in some memory.
struct HugePages {
    HugePages(const void* memory, std::size_t bytes)
        : before(std::min(bytes, -reinterpret_cast<std::uintptr_t>(memory) % kHugePage)),
          count((bytes - before) / kHugePage) {}

    void prefer(void* memory) const {
        if (count > 0) platform::preferHugePages(static_cast<char*>(memory) + before, count * kHugePage);
    }

    std::size_t before;  // The bytes before the first.
    std::size_t count;
};

}  // namespace

void preferHugePages(void* memory, std::size_t bytes) { HugePages(memory, bytes).prefer(memory); }

BulkMemory BulkMemory::current() { return {Spill::current()}; }

void* BulkMemory::allocate(std::size_t bytes) const {
    if (spill && bytes >= Spill::kMinSpilledBytes) return spill->allocate(bytes);
    auto* const first = static_cast<char*>(::operator new(bytes));
    const HugePages pages(first, bytes);
    pages.prefer(first);
    const std::size_t after = pages.before + pages.count * kHugePage;
    parallelFor(pages.count + 2, pages.count > 0 ? 1 : 2, [&](std::size_t part) {
        const std::size_t begin = part == 0 ? 0 : pages.before + (part - 1) * kHugePage;
        std::memset(first + begin, 0, part == 0 ? pages.before : begin == after ? bytes - after : kHugePage);
    });
    return first;
}

void BulkMemory::deallocate(void* memory, std::size_t bytes) const {
    if (spill && bytes >= Spill::kMinSpilledBytes) return spill->deallocate(memory);
    ::operator delete(memory);
}

}  // namespace kiln
