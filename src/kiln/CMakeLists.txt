kiln_layer(core PUBLIC glm::glm fmt::fmt PRIVATE TBB::tbb PkgConfig::xxhash)
kiln_layer(kernel ON core)
kiln_layer(scene ON core kernel)
kiln_layer(baked ON kernel)
kiln_layer(atlas ON scene baked)
kiln_layer(draw ON scene)
kiln_layer(effects ON scene)
kiln_layer(gpu ON core PUBLIC Vulkan::Headers PRIVATE ${CMAKE_DL_LIBS})
kiln_layer(bake ON atlas PRIVATE  ${CMAKE_DL_LIBS})
kiln_layer(embree ON bake PUBLIC embree)
kiln_layer(gather/cpu ON embree)
kiln_layer(gather/vulkan ON embree gpu)
kiln_layer(render ON draw baked effects gpu)
kiln_layer(io ON effects baked
  PRIVATE nlohmann_json::nlohmann_json draco::draco meshoptimizer::meshoptimizer PkgConfig::openexr PNG::PNG
          PkgConfig::stb PkgConfig::turbojpeg PkgConfig::webp PkgConfig::zstd ZLIB::ZLIB)

target_compile_definitions(kiln_core PRIVATE KILN_VERSION="${PROJECT_VERSION}")
target_compile_definitions(kiln_embree PUBLIC KILN_EMBREE_MAJOR=${embree_VERSION_MAJOR})
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Position-independent code may otherwise not inline its own functions.
  target_compile_options(kiln_gather_cpu PRIVATE -fno-semantic-interposition)
endif()
file(GLOB gather_shaders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} gather/vulkan/shaders/*.comp
     gather/vulkan/shaders/*.r*)
kiln_embed_shaders(kiln_gather_vulkan ${gather_shaders})
file(GLOB render_shaders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} render/shaders/*.vert
     render/shaders/*.frag render/shaders/*.comp)
kiln_embed_shaders(kiln_render ${render_shaders})
