add_executable(kiln-bench-rays rays.cpp bare_embree.cpp)
target_link_libraries(kiln-bench-rays PRIVATE kiln::gather_cpu kiln::gather_vulkan kiln::io)
kiln_compile_options(kiln-bench-rays)

add_executable(kiln-bench-scaling scaling.cpp)
target_link_libraries(kiln-bench-scaling PRIVATE kiln::gather_cpu kiln_scenegen)
kiln_compile_options(kiln-bench-scaling)

add_executable(kiln-bench-frames frames.cpp)
target_link_libraries(kiln-bench-frames PRIVATE kiln_toy_engine kiln::gather_vulkan kiln::io)
kiln_compile_options(kiln-bench-frames)

add_executable(kiln-bench-draw draw.cpp allocations.cpp)
target_link_libraries(kiln-bench-draw PRIVATE kiln_toy_engine kiln::render kiln::io)
kiln_compile_options(kiln-bench-draw)

add_executable(kiln-bench-fires fires.cpp allocations.cpp)
target_link_libraries(kiln-bench-fires PRIVATE kiln_toy_engine kiln::gather_cpu kiln::gather_vulkan kiln::render
                                               kiln_scenegen)
kiln_compile_options(kiln-bench-fires)
