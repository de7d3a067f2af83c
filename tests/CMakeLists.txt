pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(file IN LISTS unit_tests)
    cmake_path(GET file STEM name)
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE shoal_parts PkgConfig::CMOCKA)
    add_test(NAME unit/${name} COMMAND ${name})
endforeach()

file(GLOB end_to_end_tests CONFIGURE_DEPENDS end-to-end/test_*.py)
foreach(file IN LISTS end_to_end_tests)
    cmake_path(GET file STEM name)
    add_test(NAME end-to-end/${name} COMMAND Python3::Interpreter -B -m pytest -q -rs -p no:cacheprovider ${file}
                                             --basetemp ${CMAKE_CURRENT_BINARY_DIR}/${name}.files)
    set_tests_properties(end-to-end/${name} PROPERTIES ENVIRONMENT SHOAL=$<TARGET_FILE:shoal>)
endforeach()
include(${CMAKE_CURRENT_SOURCE_DIR}/checkers/targets.cmake)
