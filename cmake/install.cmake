include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kiln)

# Each part has a file of targets, so that a host needs the dependencies of only those that it uses.
function(kiln_install_part part)
  install(TARGETS ${ARGN} EXPORT kiln-${part})
  install(EXPORT kiln-${part} NAMESPACE kiln:: DESTINATION ${package_folder})
endfunction()

kiln_install_part(base kiln_platform kiln_core kiln_kernel kiln_scene kiln_baked)
kiln_install_part(gpu kiln_gpu)
kiln_install_part(effects kiln_effects kiln_component_effects)
kiln_install_part(bake kiln_fire kiln_trace kiln_atlas kiln_gather kiln_gather_cpu kiln_gather_vulkan kiln_texels
                  kiln_filter kiln_probes kiln_reflections kiln_bake kiln_component_bake)
kiln_install_part(render kiln_draw kiln_render kiln_component_render)
kiln_install_part(io kiln_io_image kiln_io_gltf kiln_io_scene kiln_io_compress kiln_unlit kiln_io_lighting kiln_io kiln_component_io)
kiln_install_part(session kiln_rebake kiln_jobs kiln_session kiln_component_session)
kiln_install_part(c kiln_c)

install(FILES src/kiln.h TYPE INCLUDE)
get_property(headers GLOBAL PROPERTY KILN_PUBLIC_HEADERS)
foreach(header IN LISTS headers)
  get_filename_component(folder ${header} DIRECTORY)
  install(FILES src/kiln/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kiln/${folder})
endforeach()

configure_file(cmake/kiln-config.cmake.in kiln-config.cmake @ONLY)
write_basic_package_version_file(kiln-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/kiln-config.cmake ${PROJECT_BINARY_DIR}/kiln-config-version.cmake
              cmake/dependencies.cmake DESTINATION ${package_folder})

# Relative, so that it holds under any --prefix.
file(RELATIVE_PATH includes_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/kiln.pc.in kiln.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kiln.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples schema TYPE DOC)

if(TARGET kiln)
  set(data ${CMAKE_INSTALL_DATADIR})
  install(TARGETS kiln)
  install(DIRECTORY adapters/preview/dist/ DESTINATION ${data}/kiln/preview OPTIONAL)
  install(FILES ${PROJECT_BINARY_DIR}/kiln.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
  install(FILES apps/kiln/completion/kiln.bash DESTINATION ${data}/bash-completion/completions RENAME kiln)
  install(FILES apps/kiln/completion/_kiln DESTINATION ${data}/zsh/vendor-completions)
  install(FILES apps/kiln/completion/kiln.fish DESTINATION ${data}/fish/vendor_completions.d)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "Kiln maintainers" CACHE STRING "Who answers for the package")
  set(CPACK_PACKAGE_DESCRIPTION "Bakes lightmaps and light probes into glTF scenes, on a CPU or a Vulkan GPU, and draws them.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, mesa-vulkan-drivers | vulkan-icd")
  # For the C++ components. The program and the C API need none of them.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libastcenc-dev, libavif-dev, libdraco-dev, libembree-dev, libfmt-dev, libglm-dev, \
libmeshoptimizer-dev, libopenexr-dev, libpng-dev, libtbb-dev, libturbojpeg0-dev, libvulkan-dev, libwebp-dev, \
libxxhash-dev, libzstd-dev, pkg-config")
  include(CPack)
endif()
