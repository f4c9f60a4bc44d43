if(WIN32)
  kiln_layer(platform ONLY windows.cpp windows_files.cpp PRIVATE ws2_32)
elseif(EMSCRIPTEN)
  kiln_layer(platform ONLY emscripten.cpp posix_files.cpp)
elseif(APPLE)
  kiln_layer(platform ONLY macos.cpp posix.cpp posix_files.cpp)
else()
  kiln_layer(platform ONLY linux.cpp posix.cpp posix_files.cpp PRIVATE ${CMAKE_DL_LIBS})
endif()
kiln_layer(core ON platform PUBLIC glm::glm fmt::fmt PRIVATE TBB::tbb PkgConfig::kiln_xxhash
                                                         $<BUILD_INTERFACE:FastFloat::fast_float>
  HEADERS colour.hpp frames.hpp image.hpp math.hpp parallel.hpp progress.hpp result.hpp version.hpp)
kiln_layer(kernel ON core HEADERS baked_light.h dialect.h flame.h glitter.h harmonics.h precision.h random.h tables.h)
kiln_layer(scene ON kernel
  HEADERS animation.hpp camera.hpp caster_sink.hpp fire.hpp glitter.hpp light.hpp light_profile.hpp material.hpp mesh.hpp
          model.hpp packed_lights.hpp scene.hpp sky.hpp subdivision.hpp texture_cache.hpp texture_reduction.hpp texture_role.hpp
          transform.hpp)
kiln_layer(baked ON scene HEADERS baked_lighting.hpp layout.hpp light_groups.hpp probes.hpp reflections.hpp settings.hpp)
if(KILN_VULKAN)
  set(vulkan PUBLIC Vulkan::Headers)
else()
  set(vulkan ONLY absent.cpp)
endif()
kiln_layer(gpu ON core ${vulkan} HEADERS device_info.hpp host_device.hpp)

# The baker.
kiln_layer(fire ON baked)
kiln_layer(trace ON fire PUBLIC embree)
kiln_layer(atlas ON trace)
kiln_layer(gather ON trace HEADERS chunks.hpp gatherer.hpp)
kiln_layer(gather/cpu ON gather HEADERS cpu_gatherer.hpp)
kiln_layer(gather/vulkan ON gather gpu ${vulkan} HEADERS vulkan_gatherer.hpp)
kiln_layer(texels ON atlas gather)
kiln_layer(filter ON texels)
kiln_layer(probes ON trace)
kiln_layer(reflections ON texels probes)
kiln_layer(bake ON filter reflections
  HEADERS bake.hpp cost_model.hpp fallback_gatherer.hpp instance_list.hpp plan.hpp progressive_bake.hpp)
kiln_layer(unlit ON baked)

# The runtime, which never links the baker.
kiln_layer(draw ON scene HEADERS draw_list.hpp order.hpp)
kiln_layer(effects ON scene HEADERS fire.hpp flame.hpp glitter.hpp light_pool.hpp)

set(json $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
kiln_layer(io/image ON core PRIVATE PkgConfig::kiln_openexr PNG::PNG PkgConfig::kiln_avif PkgConfig::kiln_turbojpeg
                                    PkgConfig::kiln_webp PkgConfig::kiln_zstd ZLIB::ZLIB astcenc::astcenc)
kiln_layer(io/gltf ON core PRIVATE ${json} draco::draco meshoptimizer::meshoptimizer)
kiln_layer(io/scene ON io_gltf io_image effects PRIVATE ${json} HEADERS tag_rule.hpp)
kiln_layer(io/compress ON io_scene PRIVATE ${json} draco::draco meshoptimizer::meshoptimizer)
kiln_layer(io/lighting ON io_scene baked unlit PRIVATE ${json} HEADERS write_options.hpp)
kiln_layer(io ON io_compress io_lighting PRIVATE ${json} HEADERS export.hpp file_sizes.hpp gltf.hpp images.hpp)

kiln_layer(rebake ON bake)
kiln_layer(jobs ON bake io PRIVATE ${json})
kiln_layer(session ON rebake jobs gather_cpu gather_vulkan HEADERS session.hpp)

kiln_component(bake bake gather_cpu gather_vulkan)
kiln_component(effects effects)
kiln_component(io io)
kiln_component(session session)

target_compile_definitions(kiln_core PRIVATE KILN_VERSION="${PROJECT_VERSION}")

# Only drawing is left out of sourceHash(). The list is a file so that removing a source also makes a new hash.
file(GLOB_RECURSE hashed CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.hpp *.h *.glsl *.comp *.rgen
     *.rahit *.rchit *.rmiss)
list(FILTER hashed EXCLUDE REGEX "^(draw|render)/")
list(JOIN hashed "\n" hashed_lines)
file(CONFIGURE OUTPUT hashed_sources.txt CONTENT "${hashed_lines}\n")
add_custom_command(
  OUTPUT source_hash.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DLIST=hashed_sources.txt -DOUTPUT=source_hash.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/source_hash.cmake
  DEPENDS ${hashed} ${CMAKE_CURRENT_BINARY_DIR}/hashed_sources.txt ${PROJECT_SOURCE_DIR}/cmake/source_hash.cmake
  VERBATIM)
target_sources(kiln_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/source_hash.cpp)

target_compile_definitions(kiln_trace PUBLIC KILN_EMBREE_MAJOR=${embree_VERSION_MAJOR})
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # It takes a reference into a document for one into the temporary path that found it.
  target_compile_options(kiln_io_scene PRIVATE -Wno-dangling-reference)
endif()
# Its hot loops set compiler options of their own.
set_target_properties(kiln_gather_cpu PROPERTIES UNITY_BUILD OFF)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Position-independent code may otherwise not inline its own functions.
  target_compile_options(kiln_gather_cpu PRIVATE -fno-semantic-interposition)
elseif(EMSCRIPTEN)
  # Calls are dear there, and Clang's flatten inlines only one level.
  target_compile_options(kiln_gather_cpu PRIVATE -O3 "SHELL:-mllvm -inline-threshold=3000")
endif()

if(KILN_VULKAN)
  kiln_layer(render ON draw baked effects gpu HEADERS frame.hpp renderer.hpp)
  kiln_component(render render)
  file(GLOB gather_shaders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} gather/vulkan/shaders/*.comp
       gather/vulkan/shaders/*.r*)
  kiln_embed_shaders(kiln_gather_vulkan ${gather_shaders})
  file(GLOB render_shaders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} render/shaders/*.vert
       render/shaders/*.frag render/shaders/*.comp)
  kiln_embed_shaders(kiln_render ${render_shaders})
endif()
