# Compiles the files of builtins/ into the library. Sets builtins_source.
file(GLOB builtin_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/builtins/*/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${builtin_files})
set(entries "")
foreach(path IN LISTS builtin_files)
  cmake_path(GET path STEM name)
  cmake_path(GET path PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  file(READ ${path} text)
  string(APPEND entries "{\"${folder}\", \"${name}\", R\"builtin(${text})builtin\"},\n")
endforeach()

set(builtins_source ${PROJECT_BINARY_DIR}/builtins.cpp)
file(CONFIGURE OUTPUT ${builtins_source} @ONLY CONTENT [[
#include "api/builtins.hpp"

std::span<const einloom::Builtin> einloom::builtins() {
  static constexpr Builtin kAll[] = {@entries@};
  return kAll;
}
]])
