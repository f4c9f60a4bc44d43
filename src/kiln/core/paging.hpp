#pragma once

#include <memory_resource>

namespace kiln {

/// A default memory resource that keeps large arrays in files, and only a part of them in memory. What it gives is
/// zeroed.
class PagingResource : public std::pmr::memory_resource {
public:
    /// Called before each task of a parallel loop, on its thread. It may hold the task back until there is room.
    virtual void beforeTask() = 0;

    /// Null if the default resource is of another kind.
    static PagingResource* current() { return dynamic_cast<PagingResource*>(std::pmr::get_default_resource()); }
};

}  // namespace kiln
