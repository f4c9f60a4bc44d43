# kiln_embed_shaders(TARGET shader...)
# Compiles each GLSL file to NAME.inc, an initialiser list of SPIR-V words that TARGET's sources can include.
function(kiln_embed_shaders target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_shaders)
  file(MAKE_DIRECTORY ${folder})
  foreach(shader IN LISTS ARGN)
    get_filename_component(name ${shader} NAME)
    set(output ${folder}/${name}.inc)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${KILN_GLSLC} --target-env=vulkan1.2 -O -Werror -mfmt=c -I ${PROJECT_SOURCE_DIR}/src
              -MD -MF ${output}.d -o ${output} ${CMAKE_CURRENT_SOURCE_DIR}/${shader}
      DEPENDS ${shader}
      DEPFILE ${output}.d
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
