find_package(benchmark REQUIRED)

add_executable(einloom_benchmarks in_process.cpp)
target_link_libraries(einloom_benchmarks PRIVATE einloom benchmark::benchmark)

add_executable(mapper_gap mapper_gap.cpp)
target_link_libraries(mapper_gap PRIVATE einloom_exhaustive)

add_executable(einloom_verbs width/verbs.cpp)
target_link_libraries(einloom_verbs PRIVATE einloom)
