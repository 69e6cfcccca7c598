cmake_minimum_required(VERSION 3.25)
project(howdah VERSION 0.1.0 LANGUAGES CXX)

set(HOWDAH_SANITIZE "" CACHE STRING "The sanitizers to build with, as for -fsanitize")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS ON)  # The standard library's traits then cover 128-bit integers.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -fno-math-errno
                    "SHELL:-Xclang -fno-pch-timestamp")
add_compile_options(-Wno-deprecated-declarations)  # libstdc++ 12 trips this warning in its own stable_sort.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    add_compile_options(-march=x86-64-v3 -maes -mpclmul)  # AVX2 is the floor; Highway picks AVX-512 at run time.
endif()
if(HOWDAH_SANITIZE)
    add_compile_options(-O1 -gline-tables-only -fsanitize=${HOWDAH_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${HOWDAH_SANITIZE})
endif()
add_compile_definitions(HOWDAH_VERSION="${PROJECT_VERSION}" SPDLOG_COMPILED_LIB SPDLOG_FMT_EXTERNAL)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)

# Parsing headers is most of the work of compiling, so those that many files share are parsed once.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
function(howdah_precompile name)
    add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
    target_precompile_headers(${name} PRIVATE cmake/precompiled.h ${ARGN})
endfunction()
howdah_precompile(precompiled src/core/chunk.h src/core/error.h)
howdah_precompile(precompiled_statements src/sql/statement.h catalog/snapshot.h exec/planner/plan.h)

# A library is every source file below its folder, and the libraries that it links.
function(howdah_library folder)
    cmake_path(GET folder FILENAME name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    set(on_statements ${sources})
    set(pattern "^exec/(binder|engines|planner|statements)/")
    list(FILTER on_statements INCLUDE REGEX ${pattern})
    list(FILTER sources EXCLUDE REGEX ${pattern})
    add_library(howdah_${name} STATIC ${sources})
    target_precompile_headers(howdah_${name} REUSE_FROM precompiled)
    target_link_libraries(howdah_${name} PUBLIC ${ARGN})
    if(on_statements)
        add_library(${name}_statements OBJECT ${on_statements})
        target_precompile_headers(${name}_statements REUSE_FROM precompiled_statements)
        target_sources(howdah_${name} PRIVATE $<TARGET_OBJECTS:${name}_statements>)
    endif()
endfunction()

# In layer order: a library may include only those above it.
howdah_library(src/core fmt spdlog cctz xxhash hwy hwy_contrib gmp utf8proc ssl crypto pthread)
howdah_library(src/sql howdah_core)
howdah_library(src/formats howdah_core lz4 zstd z snappy thrift)
howdah_library(storage howdah_core lz4 zstd)
howdah_library(catalog howdah_storage howdah_sql)
howdah_library(exec howdah_catalog howdah_formats re2 pcre2-8 farmhash murmurhash psl simdjson z crypto)
howdah_library(pgwire howdah_exec)
howdah_library(src/http howdah_exec)
howdah_library(src/cluster howdah_pgwire lz4 zookeeper_mt crypto)
howdah_library(src/mysql howdah_exec mariadb z)
howdah_library(src/server howdah_mysql howdah_cluster howdah_pgwire howdah_http pq)

add_executable(howdah src/server/main.cpp)
target_link_libraries(howdah PRIVATE howdah_server)
if(NOT HOWDAH_SANITIZE)
    target_link_libraries(howdah PRIVATE jemalloc)
endif()

include(GNUInstallDirs)
install(TARGETS howdah)
install(FILES CHANGELOG.md LICENSE README.md packaging/howdah.service packaging/howdah.toml TYPE DOC)
install(DIRECTORY docs TYPE DOC)

enable_testing()
add_subdirectory(tests)
