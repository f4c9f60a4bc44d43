#include "kiln/core/bulk.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <algorithm>
#include <cstring>

#include "kiln/core/paging.hpp"

namespace kiln {

void clearNewMemory(void* memory, std::size_t bytes, const std::pmr::memory_resource& source) {
    if (dynamic_cast<const PagingResource*>(&source)) return;
    constexpr std::size_t kHugePage = 2 << 20;
    auto* const first = static_cast<char*>(memory);
    const std::size_t before = std::min(bytes, -reinterpret_cast<std::uintptr_t>(memory) % kHugePage);
    const std::size_t pages = (bytes - before) / kHugePage, after = before + pages * kHugePage;
#ifdef MADV_HUGEPAGE
    if (pages > 0) madvise(first + before, pages * kHugePage, MADV_HUGEPAGE);
#endif
    parallelFor(pages + 2, pages > 0 ? 1 : 2, [&](std::size_t part) {
        const std::size_t begin = part == 0 ? 0 : before + (part - 1) * kHugePage;
        std::memset(first + begin, 0, part == 0 ? before : begin == after ? bytes - after : kHugePage);
    });
}

}  // namespace kiln
