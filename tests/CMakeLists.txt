add_library(test_main OBJECT unit/main.cpp)

# One program for each library that has a folder of unit tests.
foreach(library core sql formats storage catalog exec pgwire)
    file(GLOB sources CONFIGURE_DEPENDS unit/${library}/*.cpp)
    if(sources)
        add_executable(${library}_test ${sources})
        target_precompile_headers(${library}_test REUSE_FROM precompiled)
        target_link_libraries(${library}_test PRIVATE test_main howdah_${library})
        add_test(NAME unit/${library} COMMAND ${library}_test)
    endif()
endforeach()

file(GLOB sources CONFIGURE_DEPENDS runner/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(test_runner STATIC ${sources})
target_link_libraries(test_runner PUBLIC howdah_core pq re2)

add_executable(sql_runner runner/main.cpp)
target_link_libraries(sql_runner PRIVATE test_runner)

file(GLOB sources CONFIGURE_DEPENDS wire/*.cpp)
add_executable(wire_test ${sources})
target_link_libraries(wire_test PRIVATE test_main test_runner howdah_pgwire pqxx)

foreach(target test_runner sql_runner wire_test)
    target_precompile_headers(${target} REUSE_FROM precompiled)
endforeach()

add_subdirectory(fuzz)

# A test that starts servers of its own.
function(howdah_server_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT HOWDAH_BIN=$<TARGET_FILE:howdah> TIMEOUT 300)
endfunction()

foreach(source ${sources})
    file(STRINGS ${source} cases REGEX "^TEST_CASE")
    if(cases)
        cmake_path(GET source STEM name)
        howdah_server_test(wire/${name} wire_test --source-file=*/${name}.cpp)
    endif()
endforeach()
foreach(name console clickhouse_client)
    howdah_server_test(web/${name} node --test ${CMAKE_CURRENT_SOURCE_DIR}/web/${name}.test.js)
endforeach()
howdah_server_test(differential ${CMAKE_CURRENT_SOURCE_DIR}/differential/compare.py
                   ${CMAKE_CURRENT_SOURCE_DIR}/differential/values.sql)
howdah_server_test(dump ${CMAKE_CURRENT_SOURCE_DIR}/dump/check)
howdah_server_test(stored ${CMAKE_CURRENT_SOURCE_DIR}/stored/check.py)
file(GLOB pages CONFIGURE_DEPENDS ../*.md ../docs/*.md README.md)
file(GLOB_RECURSE guides CONFIGURE_DEPENDS ../src/*.md ../storage/*.md ../catalog/*.md ../exec/*.md ../pgwire/*.md)
howdah_server_test(manual sql_runner ${pages} ${guides})
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} sql/*.test)
foreach(script ${scripts})
    cmake_path(REMOVE_EXTENSION script OUTPUT_VARIABLE name)
    howdah_server_test(${name} sql_runner ${CMAKE_CURRENT_SOURCE_DIR}/${script})
endforeach()
