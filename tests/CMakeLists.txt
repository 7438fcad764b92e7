find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(einloom_tests ${test_sources})
target_link_libraries(einloom_tests PRIVATE einloom GTest::gtest_main)
gtest_discover_tests(einloom_tests)
