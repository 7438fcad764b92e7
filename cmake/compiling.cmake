# How our own targets are compiled.
add_compile_options(-Wall -Wextra -Wpedantic $<$<BOOL:${EINLOOM_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  # It sees overlapping copies in std::string's own `"text" + string`.
  add_compile_options(-Wno-restrict)
  if(CMAKE_UNITY_BUILD)
    # With more to inline, it also takes a moved variant's other alternatives for uninitialised.
    add_compile_options(-Wno-maybe-uninitialized)
  endif()
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # libstdc++ 12 uses a deprecated function of its own in std::stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()

if(EINLOOM_SANITIZE OR EINLOOM_FUZZ)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all
                 $<$<BOOL:${EINLOOM_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_compile_options(${sanitizers} $<$<BOOL:${EINLOOM_FUZZ}>:-O1> -gline-tables-only
                      -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()

# Ninja runs more compilers than there are cores, and each may take a gigabyte.
cmake_host_system_information(RESULT megabytes QUERY TOTAL_PHYSICAL_MEMORY)
math(EXPR compilers "1 + ${megabytes} / 2048")
set_property(GLOBAL APPEND PROPERTY JOB_POOLS einloom_compilers=${compilers})
set(CMAKE_JOB_POOL_COMPILE einloom_compilers)

# Parsing these is half the time that a file takes to compile or to lint.
set(common_headers <algorithm> <array> <cmath> <functional> <map> <memory> <optional> <set> <span>
    <string> <unordered_map> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)

# Shares work among a target's files: the common headers and those given are precompiled, or with
# CMAKE_UNITY_BUILD each folder is one unit. So a file's own names must be unique in its folder.
function(einloom_compile_together target)
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${target} PRIVATE ${common_headers} ${ARGN})
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/src)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

if(EINLOOM_SANITIZE)
  # Optimising takes nearly three times as long, which pays only where the tests spend their time.
  foreach(group ir model sim mapper mapper_fusion record)
    set_source_files_properties(${PROJECT_BINARY_DIR}/CMakeFiles/einloom.dir/Unity/unity_${group}_cxx.cxx
                                PROPERTIES COMPILE_OPTIONS -O1)
  endforeach()
endif()
