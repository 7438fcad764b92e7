find_package(GTest REQUIRED)
include(GoogleTest)

# The benchmark of the mapper's gap uses these too.
set(exhaustive_sources every_nest.cpp random_problems.cpp)
add_library(einloom_exhaustive STATIC ${exhaustive_sources})
target_include_directories(einloom_exhaustive PUBLIC .)
target_link_libraries(einloom_exhaustive PUBLIC einloom)

file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM test_sources ${exhaustive_sources})
if(EINLOOM_SANITIZE)
  # It replaces operator new, as ASan does.
  list(REMOVE_ITEM test_sources allocation_test.cpp)
  add_compile_definitions(EINLOOM_SANITIZED)
  # A single seed of these would take a minute.
  set(filter TEST_FILTER -FusionSearch.EqualsExhaustiveSearch:Mapper.NoNestAtAnyDepthIsBetter)
endif()
add_executable(einloom_tests ${test_sources})
target_link_libraries(einloom_tests PRIVATE einloom_exhaustive GTest::gtest_main)
target_precompile_headers(einloom_tests PRIVATE ${common_headers} <gtest/gtest.h>)
gtest_discover_tests(einloom_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 ${filter})

# The emitter's tests compile these with each kernel. This target tells the linter how.
add_library(host_cuda OBJECT EXCLUDE_FROM_ALL host_cuda/check.cpp host_cuda/runtime.cpp)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/cpp example)
add_test(NAME Example.CostsADesign
         COMMAND total_cycles ${PROJECT_SOURCE_DIR}/examples/convolution.yaml)
set_tests_properties(Example.CostsADesign PROPERTIES PASS_REGULAR_EXPRESSION "^2156 cycles")
add_test(NAME Example.MapsADesign
         COMMAND best_mapping ${PROJECT_SOURCE_DIR}/examples/convolution.yaml)
set_tests_properties(Example.MapsADesign PROPERTIES PASS_REGULAR_EXPRESSION "mapping:\n  nest:")

if(NOT EINLOOM_SANITIZE)
  add_test(NAME Example.BuildsAgainstAnInstallation
           COMMAND ${CMAKE_COMMAND} -Dbuild=${PROJECT_BINARY_DIR} -Dsource=${PROJECT_SOURCE_DIR}
                   -Dcompiler=${CMAKE_CXX_COMPILER} -Dgenerator=${CMAKE_GENERATOR}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/installed_package.cmake)
  set_tests_properties(Example.BuildsAgainstAnInstallation PROPERTIES
                       PASS_REGULAR_EXPRESSION "\n2156 cycles")
elseif(EINLOOM_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Embed)
  add_executable(python sanitize/python.cpp)
  target_link_libraries(python PRIVATE Python::Python)
endif()
