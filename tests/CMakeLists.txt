find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
add_executable(kiln-tests ${sources})
target_include_directories(kiln-tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kiln-tests PRIVATE kiln::session kiln::c kiln::render kiln_samples kiln_toy_engine
                                         GTest::gmock_main rapidcheck draco::draco meshoptimizer::meshoptimizer
                                         PkgConfig::kiln_openexr)
target_compile_definitions(kiln-tests PRIVATE KILN_PROGRAM="$<TARGET_FILE:kiln>"
                                              KILN_EXAMPLE="$<TARGET_FILE:kiln-example-progressive>"
                                              KILN_RENDERER_EXAMPLE="$<TARGET_FILE:kiln-example-renderer>"
                                              KILN_LAYERS="${PROJECT_BINARY_DIR}/layers"
                                              KILN_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
# The work is done in the library, and test bodies are slow to optimise.
target_compile_options(kiln-tests PRIVATE -O0)
kiln_compile_options(kiln-tests)
kiln_embed_shaders(kiln-tests flame_check.comp)
add_dependencies(kiln-tests kiln kiln-example-progressive kiln-example-renderer kiln_fault_layer)

# Few processes, since a software driver takes seconds to compile each shader.
add_test(NAME gpu COMMAND kiln-tests --gtest_brief=1 --gtest_filter=*Gpu*-GpuDrawing*:GpuDriversTraversal.*)
set(slow_drawing GpuDrawingWindow.*:GpuDrawingOfSamples.*)
set(slow_baking Denoiser.*:Presets.*:*RandomChains.*:Instancing.NodesShare*)
add_test(NAME gpu-drawing COMMAND kiln-tests --gtest_brief=1 --gtest_filter=GpuDrawing*-${slow_drawing})
add_test(NAME gpu-drawing-slow COMMAND kiln-tests --gtest_brief=1 --gtest_filter=${slow_drawing})
add_test(NAME cpu COMMAND kiln-tests --gtest_brief=1 --gtest_filter=-*Gpu*:Killing.*:${slow_baking})
add_test(NAME cpu-slow COMMAND kiln-tests --gtest_brief=1 --gtest_filter=${slow_baking}-*Gpu*)
add_test(NAME killing COMMAND kiln-tests --gtest_brief=1 --gtest_filter=Killing.*)
add_test(NAME cluster COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${PROJECT_SOURCE_DIR}/cluster)
set_tests_properties(cluster PROPERTIES ENVIRONMENT KILN_BUILD=${PROJECT_BINARY_DIR})
set(traced Seam.*:ClosedForm.*:*Traversal.*:GpuDeterminism.*)
add_test(NAME embree-traversal COMMAND kiln-tests --gtest_brief=1 --gtest_filter=${traced}-*Gpu*)
add_test(NAME gpu-ray-tracing COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with_ray_tracing $<TARGET_FILE:kiln-tests>
                                      --gtest_brief=1 --gtest_filter=${traced}-*Cpu*)
set_tests_properties(embree-traversal PROPERTIES ENVIRONMENT KILN_TEST_VENDOR_TRAVERSAL=1)
set_tests_properties(gpu-ray-tracing PROPERTIES SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION SKIPPED)
# Only `./dev test --full` runs these.
set_tests_properties(cpu-slow gpu-drawing-slow killing cluster PROPERTIES LABELS slow)
set_tests_properties(cpu cpu-slow gpu gpu-drawing PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=40")
