# Keeps this machine's own libraries out of a build for another.
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
# FindVulkan insists on the loader, which Kiln opens at run time.
set(Vulkan_LIBRARY unused)
