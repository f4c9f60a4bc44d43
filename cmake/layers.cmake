# The warnings and floating-point rules that all of Kiln's own code is built with.
function(kiln_compile_options target)
  # Most of a file's time goes on the headers that all share. Names must therefore be unique within a target.
  get_target_property(sources ${target} SOURCES)
  list(LENGTH sources count)
  if(count GREATER 1)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 14)
  endif()
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    # Without contraction, a formula gives the same bits wherever it is inlined.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                                             -ffp-contract=off -fno-math-errno)
  endif()
  if(KILN_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# kiln_layer(FOLDER [ON layer...] [PUBLIC library...] [PRIVATE library...] [HEADERS public-header...]
#            [ONLY source...])
# Makes the sources in FOLDER the target kiln_FOLDER ("/" becomes "_"). Configuring fails if one of them includes a
# layer that it does not stand on, or if a public header includes one that is not public. ONLY chooses among
# the folder's sources. Without it, all are built but absent.cpp, which stands in for a layer that is left out.
function(kiln_layer folder)
  cmake_parse_arguments(LAYER "" "" "ON;PUBLIC;PRIVATE;HEADERS;ONLY" ${ARGN})
  string(REPLACE "/" "_" name ${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.hpp ${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/absent.cpp$")
  if(LAYER_ONLY)
    list(TRANSFORM LAYER_ONLY PREPEND ${folder}/ OUTPUT_VARIABLE sources)
  endif()

  add_library(kiln_${name} STATIC ${sources})
  set_target_properties(kiln_${name} PROPERTIES EXPORT_NAME detail_${name})
  target_include_directories(kiln_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(kiln_${name} PUBLIC cxx_std_20)
  target_link_libraries(kiln_${name} PUBLIC ${LAYER_PUBLIC} PRIVATE ${LAYER_PRIVATE})
  kiln_compile_options(kiln_${name})

  set(reachable ${folder})
  foreach(lower IN LISTS LAYER_ON)
    target_link_libraries(kiln_${name} PUBLIC kiln_${lower})
    get_target_property(below kiln_${lower} KILN_REACHABLE)
    list(APPEND reachable ${below})
  endforeach()
  set_target_properties(kiln_${name} PROPERTIES KILN_REACHABLE "${reachable}")

  foreach(source IN LISTS sources)
    file(STRINGS ${source} includes REGEX "^#include \"kiln/")
    foreach(line IN LISTS includes)
      string(REGEX REPLACE "^#include \"kiln/(.*)/[^/]*\".*" "\\1" used "${line}")
      if(NOT used IN_LIST reachable)
        message(FATAL_ERROR "${source} includes the layer '${used}', which '${folder}' does not stand on")
      endif()
    endforeach()
  endforeach()

  list(TRANSFORM LAYER_HEADERS PREPEND ${folder}/)
  set_property(GLOBAL APPEND PROPERTY KILN_PUBLIC_HEADERS ${LAYER_HEADERS})
  get_property(public GLOBAL PROPERTY KILN_PUBLIC_HEADERS)
  foreach(header IN LISTS LAYER_HEADERS)
    file(STRINGS ${header} includes REGEX "^#include \"kiln/")
    foreach(line IN LISTS includes)
      string(REGEX REPLACE "^#include \"kiln/([^\"]*)\".*" "\\1" used "${line}")
      if(NOT used IN_LIST public)
        message(FATAL_ERROR "${header} is public, and includes ${used}, which is not")
      endif()
    endforeach()
  endforeach()
endfunction()

# kiln_component(NAME layer...)
# Makes kiln::NAME, which is what users link. The layers are free to change behind it.
function(kiln_component name)
  add_library(kiln_component_${name} INTERFACE)
  add_library(kiln::${name} ALIAS kiln_component_${name})
  set_target_properties(kiln_component_${name} PROPERTIES EXPORT_NAME ${name})
  list(TRANSFORM ARGN PREPEND kiln_)
  target_link_libraries(kiln_component_${name} INTERFACE ${ARGN})
endfunction()
