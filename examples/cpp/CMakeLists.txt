cmake_minimum_required(VERSION 3.24)
project(total_cycles LANGUAGES CXX)

if(NOT TARGET einloom::einloom)
  find_package(einloom REQUIRED)
endif()
add_executable(total_cycles total_cycles.cpp)
target_link_libraries(total_cycles PRIVATE einloom::einloom)
