#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "kiln/core/parallel.hpp"

namespace kiln {

/// Zeroes new memory on all threads, in huge pages where the system has them, unless its source has already.
void clearNewMemory(void* memory, std::size_t bytes, const std::pmr::memory_resource& source);

/// Takes memory from the default resource and zeroes it, so that plain elements need no second, serial pass.
template <class T>
class BulkAllocator {
public:
    using value_type = T;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;

    BulkAllocator() = default;
    template <class Other>
    BulkAllocator(const BulkAllocator<Other>& other) : resource_(other.resource()) {}

    T* allocate(std::size_t count) {
        void* memory = resource_->allocate(count * sizeof(T), alignof(T));
        clearNewMemory(memory, count * sizeof(T), *resource_);
        return static_cast<T*>(memory);
    }
    void deallocate(T* memory, std::size_t count) { resource_->deallocate(memory, count * sizeof(T), alignof(T)); }

    template <class Element>
    void construct(Element* place) {
        if constexpr (!std::is_trivially_default_constructible_v<Element>) std::construct_at(place);
    }

    std::pmr::memory_resource* resource() const { return resource_; }
    bool operator==(const BulkAllocator&) const = default;

private:
    std::pmr::memory_resource* resource_ = std::pmr::get_default_resource();
};

/// An array that grows with a bake's texels, and is mostly read in order. It comes from the default memory resource, so
/// a host that is short of memory can keep these in a file: see std::pmr::set_default_resource. One that has shrunk
/// gets its old elements back from `resize`, unless that is given a value.
template <class T>
using BulkVector = std::vector<T, BulkAllocator<T>>;

/// `make(i)` for each i below `count`, worked out in parallel.
template <class Make>
auto tabulate(std::size_t count, Make make) {
    BulkVector<std::decay_t<decltype(make(count))>> values(count);
    parallelFor(count, 8192, [&](std::size_t i) { values[i] = make(i); });
    return values;
}

/// In order, each i below `count` that `passes`, which is asked in parallel.
template <class Passes>
BulkVector<std::uint32_t> indicesWhere(std::size_t count, Passes passes) {
    constexpr std::size_t kBlock = 8192;
    const BulkVector<std::uint8_t> passed = tabulate(count, [&](std::size_t i) -> std::uint8_t { return passes(i); });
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
