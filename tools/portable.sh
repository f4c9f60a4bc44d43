# shellcheck shell=bash
# The part of ./dev that builds, packs and tests Kiln for other machines.

PORTABLE_TARGETS=(wasm linux-x64 linux-arm64 windows-x64)

# use_toolchain TARGET
use_toolchain() {
  install meson nasm
  case $1 in
    wasm)
      from_conda_forge EMSCRIPTEN emscripten=4.0.9 lib/emscripten-4.0.9
      # Its commands run the first python3 on the PATH.
      install python3
      ;;
    linux-x64)
      from_conda_forge KILN_GCC_X64 gxx_linux-64=14.3 bin sysroot_linux-64=2.17
      PATH=$PATH:$KILN_GCC_X64
      ;;
    linux-arm64)
      from_conda_forge KILN_GCC_ARM64 gxx_linux-aarch64=14.3 bin sysroot_linux-aarch64=2.17
      PATH=$PATH:$KILN_GCC_ARM64
      ;;
    windows-x64) install g++-mingw-w64-x86-64-posix ;;
    *) echo "dev: '$1' is none of ${PORTABLE_TARGETS[*]}" >&2; exit 2 ;;
  esac
}

pinned_folder() { echo "${XDG_CACHE_HOME:-$HOME/.cache}/kiln/pinned/$1"; }

# pinned_recipe TARGET
pinned_recipe() {
  find cmake/pinned cmake/toolchains/{"$1",conda_gcc,only_pinned}.cmake -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum
}

# build_pinned TARGET: the dependencies, in the user's cache. They are built again when their recipe changes.
build_pinned() {
  local prefix
  prefix=$(pinned_folder "$1")
  [[ -e $prefix/recipe && $(<"$prefix/recipe") == "$(pinned_recipe "$1")" ]] && return
  echo "dev: building the dependencies for $1" >&2
  rm -rf "$prefix" "build/$1"
  export CMAKE_GENERATOR=Ninja CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  export PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig
  CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)
  export CMAKE_BUILD_PARALLEL_LEVEL
  cmake -S cmake/pinned -B "$prefix/build" --toolchain "$PWD/cmake/toolchains/$1.cmake" --install-prefix "$prefix" \
    -DKILN_DOWNLOADS="$prefix/../../sources" -Wno-dev >/dev/null
  cmake --build "$prefix/build" --parallel 2 -- --quiet
  rm -rf "$prefix/build"
  pinned_recipe "$1" >"$prefix/recipe"
}

# build_portable TARGET
build_portable() (
  install "${BUILD_PACKAGES[@]}"
  # A missing toolchain is an error here, and no reason to skip.
  CI=1 use_toolchain "$1"
  (build_pinned "$1")
  KILN_PINNED=$(pinned_folder "$1") build "$1" kiln
  if [[ $1 == linux-* ]]; then
    # conda-forge's GCC adds its own folder to where every program looks for libraries.
    install patchelf
    patchelf --remove-rpath "build/$1/kiln"
  fi
  [[ $1 == wasm ]] || return 0
  mkdir -p adapters/bake/wasm/node
  cp build/wasm/node/kiln.js adapters/bake/wasm/node
  cp build/wasm/web/kiln.js build/wasm/kiln.wasm adapters/bake/wasm/web
)

# package [TARGET...]
package() {
  local targets=("$@") target
  (($#)) || targets=("${PORTABLE_TARGETS[@]}")
  for target in "${targets[@]}"; do build_portable "$target"; done
  build_adapters
  install python3
  if [[ " ${targets[*]} " == *" wasm "* ]]; then
    use_toolchain wasm
    (cd adapters/bake-page && npm run --silent build:page)
  fi
  /usr/bin/python3 -B tools/packaging/package.py "$(pinned_folder '')" build/packages "${targets[@]}"
  echo "dev: the packages are in build/packages" >&2
}

# Uses the packages as their users will. KILN_BUILD names a build of this machine's own, to judge them by.
test_packages() {
  install binutils blender python3-numpy qemu-user wine wine64 xauth
  package "${PORTABLE_TARGETS[@]}"
  export KILN_PACKAGES=$PWD/build/packages
  use_toolchain linux-arm64
  # Wine has Vulkan only with a display.
  QEMU_LD_PREFIX=$KILN_GCC_ARM64/../aarch64-conda-linux-gnu/sysroot \
    xvfb-run --auto-servernum /usr/bin/python3 -B -m pytest -q -p no:cacheprovider tests/portable
  (cd adapters && npm run --silent test:bake)
  local profile
  profile=$(mktemp -d)
  BLENDER_USER_RESOURCES=$profile blender --background --factory-startup --python-exit-code 1 \
    --python blender/tests/test_addon.py -- "$KILN_PACKAGES"/kiln-blender-*.zip "$KILN_BUILD/kiln" >/dev/null
  rm -r "$profile"
}

# The sources that this machine's own build leaves out, but for those that need Apple's or Emscripten's headers.
tidy_other_platforms() {
  install g++-mingw-w64-x86-64-posix
  local flags=(-std=c++20 -I src)
  clang-tidy --quiet src/kiln/gpu/absent.cpp src/kiln/gather/vulkan/absent.cpp apps/kiln/wasm/*.cpp -- "${flags[@]}" 2>/dev/null
  clang-tidy --quiet src/kiln/platform/windows*.cpp -- "${flags[@]}" --target=x86_64-w64-mingw32 \
    -isystem/usr/lib/gcc/x86_64-w64-mingw32/12-posix/include/c++{,/x86_64-w64-mingw32} 2>/dev/null
}
