add_library(faults MODULE ${CMAKE_CURRENT_LIST_DIR}/faults.c)
target_compile_definitions(faults PRIVATE _GNU_SOURCE)
target_link_libraries(faults PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
# It gets into mpirun too, which has no sanitizer and calls OpenCL from a plug-in.
target_compile_options(faults PRIVATE -fno-sanitize=all)
target_link_options(faults PRIVATE -fno-sanitize=all LINKER:--no-as-needed)
set_target_properties(faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

add_executable(brief-reconstruction ${CMAKE_CURRENT_LIST_DIR}/brief_reconstruction.c)
add_executable(fuzz EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/fuzz.c) # needs Clang
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
foreach(program brief-reconstruction fuzz)
    target_link_libraries(${program} PRIVATE shoal_parts)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
endforeach()
