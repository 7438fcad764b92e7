cmake_minimum_required(VERSION 3.24)
project(einloom VERSION 0.1.0 LANGUAGES C CXX)

option(EINLOOM_TESTS "Build the tests and the benchmarks" OFF)
option(EINLOOM_PYTHON "Build the Python module, as pip always does" OFF)
option(EINLOOM_WERROR "Treat warnings as errors" OFF)
option(EINLOOM_SANITIZE "Build under ASan and UBSan, with Clang" OFF)
option(EINLOOM_FUZZ "Build the targets of tests/fuzz under ASan and UBSan, with Clang" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/compiling.cmake)
include(cmake/builtins.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS
     src/ir/*.cpp src/model/*.cpp src/sim/*.cpp src/emit/*.cpp src/mapper/*.cpp src/record/*.cpp
     src/formats/*.cpp src/api/*.cpp src/sweep/*.cpp)
add_library(einloom STATIC ${library_sources})
add_library(einloom::einloom ALIAS einloom)
einloom_compile_together(einloom)
target_sources(einloom PRIVATE ${builtins_source})
set_source_files_properties(src/sweep/request.cpp PROPERTIES
                            COMPILE_DEFINITIONS EINLOOM_RELEASE="${PROJECT_VERSION}")
target_compile_features(einloom PUBLIC cxx_std_20)
target_include_directories(einloom PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/einloom>)
target_link_libraries(einloom PUBLIC fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads
                              PRIVATE einloom::yaml)

file(GLOB program_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(einloom_program ${program_sources})
einloom_compile_together(einloom_program)
set_target_properties(einloom_program PROPERTIES OUTPUT_NAME einloom)
target_compile_definitions(einloom_program PRIVATE EINLOOM_VERSION="${PROJECT_VERSION}")
target_link_libraries(einloom_program PRIVATE einloom CLI11::CLI11)
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT sanitizers)
  # Loading the C++ runtime would be half of a small job's time.
  target_link_options(einloom_program PRIVATE -static-libstdc++ -static-libgcc)
endif()

if(SKBUILD OR EINLOOM_PYTHON)
  include(cmake/python_module.cmake)
endif()

include(cmake/install.cmake)

if(EINLOOM_TESTS)
  # Their files share names.
  set(CMAKE_UNITY_BUILD OFF)
  enable_testing()
  add_subdirectory(tests)
  if(NOT EINLOOM_SANITIZE)
    add_subdirectory(benchmarks)
  endif()
endif()

if(EINLOOM_TESTS OR EINLOOM_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
