#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kiln/core/parallel.hpp"

namespace kiln {

class Spill;

/// Zeroed memory: from a Spill, or from the heap, where it is cleared on all threads and in huge pages.
struct BulkMemory {
    Spill* spill = nullptr;

    /// Uses the calling thread's Spill, if it has one.
    static BulkMemory current();

    void* allocate(std::size_t bytes) const;
    void deallocate(void* memory, std::size_t bytes) const;
    bool operator==(const BulkMemory&) const = default;
};

/// Allocates BulkMemory. That is zeroed already, so trivial elements are not initialised again on one thread.
template <class T>
struct BulkAllocator {
    using value_type = T;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;

    BulkAllocator(BulkMemory from = BulkMemory::current()) : memory(from) {}
    template <class Other>
    BulkAllocator(const BulkAllocator<Other>& other) : memory(other.memory) {}

    T* allocate(std::size_t count) { return static_cast<T*>(memory.allocate(count * sizeof(T))); }
    void deallocate(T* elements, std::size_t count) { memory.deallocate(elements, count * sizeof(T)); }

    template <class Element>
    void construct(Element* place) {
        if constexpr (!std::is_trivially_default_constructible_v<Element>) std::construct_at(place);
    }

    bool operator==(const BulkAllocator&) const = default;

    BulkMemory memory;
};

/// For per-texel arrays that are mostly read in order. Under a memory cap they are backed by a file. After shrinking,
/// `resize` brings the old elements back unless it is given a value.
template <class T>
using BulkVector = std::vector<T, BulkAllocator<T>>;

/// A hint for memory that has not been touched yet.
void preferHugePages(void* memory, std::size_t bytes);

/// For a table that rays read at random, which otherwise spend an eighth of their time on misses of the TLB.
template <class T>
void reserveInHugePages(std::vector<T>& values, std::size_t count) {
    std::vector<T> roomy;
    roomy.reserve(count);
    preferHugePages(roomy.data(), count * sizeof(T));
    roomy.assign(values.begin(), values.end());
    values.swap(roomy);
}

/// `make(i)` for each i below `count`, worked out in parallel.
template <class Make>
auto tabulate(std::size_t count, Make make) {
    BulkVector<std::decay_t<decltype(make(count))>> values(count);
    parallelFor(count, 8192, [&](std::size_t i) { values[i] = make(i); });
    return values;
}

/// Parallel stream compaction: each i below `count` for which `predicate(i)` holds, in ascending order.
template <class Predicate>
BulkVector<std::uint32_t> indicesWhere(std::size_t count, Predicate predicate) {
    constexpr std::size_t kBlock = 8192;
    const BulkVector<std::uint8_t> passed =
        tabulate(count, [&](std::size_t i) -> std::uint8_t { return predicate(i); });
    const auto forEachPassed = [&](std::size_t block, auto visit) {
        for (std::size_t i = block * kBlock; i < std::min(count, (block + 1) * kBlock); ++i) {
            if (passed[i]) visit(i);
        }
    };
    std::vector<std::size_t> starts(count / kBlock + 2);
    parallelFor(starts.size() - 1, 4, [&](std::size_t block) {
        std::size_t found = 0;
        forEachPassed(block, [&](std::size_t /*i*/) { ++found; });
        starts[block + 1] = found;
    });
    for (std::size_t block = 1; block < starts.size(); ++block) starts[block] += starts[block - 1];
    BulkVector<std::uint32_t> indices(starts.back());
    parallelFor(starts.size() - 1, 4, [&](std::size_t block) {
        forEachPassed(block, [&, next = starts[block]](std::size_t i) mutable { indices[next++] = std::uint32_t(i); });
    });
    return indices;
}

/// The elements at those indices.
template <class Values>
auto pick(const Values& values, std::span<const std::uint32_t> indices) {
    return tabulate(indices.size(), [&](std::size_t i) { return values[indices[i]]; });
}

}  // namespace kiln
