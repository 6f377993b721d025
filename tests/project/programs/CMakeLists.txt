cmake_minimum_required(VERSION 3.13)
project(consumer C)
find_package(Sampler 1.0 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBSAMPLER REQUIRED IMPORTED_TARGET libsampler)
include_directories(../..)
add_link_options(-Wl,--as-needed)

add_executable(shared plain.c)
target_link_libraries(shared Sampler::sampler)

add_executable(static plain.c)
target_link_libraries(static Sampler::static)

add_executable(by_pkg_config plain.c)
target_link_libraries(by_pkg_config PkgConfig::LIBSAMPLER)

add_executable(api gperftools_api.c)
target_compile_definitions(api PRIVATE EXPECT_OUR_HEADER)
target_link_libraries(api Sampler::sampler)

foreach(target heap heap_static heap_fully_static)
  add_executable(${target} allocating.c)
  target_link_libraries(${target} Sampler::${target})
endforeach()
target_link_options(heap_fully_static PRIVATE -static)
