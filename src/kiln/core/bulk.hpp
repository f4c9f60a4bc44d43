#pragma once

#include <memory_resource>
#include <vector>

namespace kiln {

/// An array that grows with a bake's texels, and is mostly read in order. It comes from the default memory resource, so
/// a host that is short of memory can keep these in a file: see std::pmr::set_default_resource.
template <class T>
using BulkVector = std::pmr::vector<T>;

}  // namespace kiln
