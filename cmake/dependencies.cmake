# Each library comes from the system if it is there, and otherwise from a pinned release.
include(FetchContent)

function(einloom_fetch name repository tag)
  string(TOUPPER ${name} upper)
  set(url https://github.com/${repository}/archive/refs/tags/${tag}.tar.gz)
  set(archive ${PROJECT_BINARY_DIR}/downloads/${name}-${tag}.tar.gz)
  # FetchContent's own download would bury the fix under a hundred lines.
  if(NOT FETCHCONTENT_SOURCE_DIR_${upper} AND NOT EXISTS ${archive})
    message(STATUS "${name} is not installed; downloading ${url}")
    file(DOWNLOAD ${url} ${archive}.part STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 60)
    list(POP_FRONT status code)
    if(NOT code EQUAL 0)
      message(FATAL_ERROR "${name} is not installed, and its download failed: ${status}. On Debian, "
              "run:\n  apt-get install libfmt-dev libyaml-dev nlohmann-json3-dev libcli11-dev")
    endif()
    file(RENAME ${archive}.part ${archive})
  endif()
  # Only the sources are used: that keeps the libraries' own targets out of our installation.
  FetchContent_Declare(${name} URL ${archive} DOWNLOAD_EXTRACT_TIMESTAMP ON SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${name})
  set(fetched ${${name}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

function(einloom_fetch_headers target name repository tag)
  einloom_fetch(${name} ${repository} ${tag})
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${fetched}/include)
endfunction()

find_package(Threads REQUIRED)

find_package(fmt 9 CONFIG QUIET)
if(NOT fmt_FOUND)
  einloom_fetch_headers(fmt::fmt-header-only fmt fmtlib/fmt 9.1.0)
  target_compile_definitions(fmt::fmt-header-only INTERFACE FMT_HEADER_ONLY=1)
endif()

find_package(nlohmann_json 3.11 CONFIG QUIET)
if(NOT nlohmann_json_FOUND)
  einloom_fetch_headers(nlohmann_json::nlohmann_json json nlohmann/json v3.11.2)
endif()

find_package(CLI11 2.1 CONFIG QUIET)
if(NOT CLI11_FOUND)
  einloom_fetch_headers(CLI11::CLI11 cli11 CLIUtils/CLI11 v2.1.2)
endif()

# libyaml is linked statically, so that a wheel needs nothing beside it.
find_library(EINLOOM_YAML_LIBRARY libyaml.a)
find_path(EINLOOM_YAML_INCLUDE_DIR yaml.h)
add_library(einloom::yaml INTERFACE IMPORTED)
if(EINLOOM_YAML_LIBRARY AND EINLOOM_YAML_INCLUDE_DIR AND NOT FETCHCONTENT_SOURCE_DIR_LIBYAML)
  target_include_directories(einloom::yaml INTERFACE ${EINLOOM_YAML_INCLUDE_DIR})
  target_link_libraries(einloom::yaml INTERFACE ${EINLOOM_YAML_LIBRARY})
  set(yaml_archive ${EINLOOM_YAML_LIBRARY})
else()
  einloom_fetch(libyaml yaml/libyaml 0.2.5)
  file(GLOB yaml_sources ${fetched}/src/*.c)
  add_library(einloom_fetched_yaml STATIC ${yaml_sources})
  set_target_properties(einloom_fetched_yaml PROPERTIES UNITY_BUILD OFF)
  target_include_directories(einloom_fetched_yaml SYSTEM PUBLIC ${fetched}/include)
  target_compile_definitions(einloom_fetched_yaml PRIVATE YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=2
                             YAML_VERSION_PATCH=5 YAML_VERSION_STRING="0.2.5")
  target_link_libraries(einloom::yaml INTERFACE einloom_fetched_yaml)
  set(yaml_archive $<TARGET_FILE:einloom_fetched_yaml>)
endif()
