find_package(benchmark REQUIRED)

add_executable(einloom_benchmarks in_process.cpp)
target_link_libraries(einloom_benchmarks PRIVATE einloom benchmark::benchmark)
