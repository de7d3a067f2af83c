cmake_minimum_required(VERSION 3.20)
project(shoal VERSION 0.3.0 LANGUAGES C)

option(SHOAL_WERROR "Treat compiler warnings as errors" OFF)
option(SHOAL_TIFF "Read TIFF photographs and write depth maps, which needs libtiff" ON)
option(SHOAL_PLOT "Draw plots, which needs PLplot and its cairo driver" ON)
option(SHOAL_MESH_FORMATS "Read OBJ, X3D and VRML meshes as well as PLY, which needs assimp and expat" ON)
option(BUILD_TESTING "Build the tests, which need cmocka and pytest" OFF)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(MPI REQUIRED COMPONENTS C)
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
# HDF5_IS_PARALLEL is false for a parallel library that was itself built with CMake, as all are from 2.0 on.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_INCLUDES ${HDF5_INCLUDE_DIRS})
check_symbol_exists(H5_HAVE_PARALLEL H5pubconf.h HDF5_HAS_MPI)
if(NOT HDF5_HAS_MPI)
    unset(HDF5_HAS_MPI CACHE)
    message(FATAL_ERROR "shoal needs parallel HDF5; install it, or set HDF5_ROOT")
endif()
find_package(OpenCL REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET json-c>=0.14 libxxhash>=0.8 libpng>=1.6 libjpeg lapacke
                  yaml-0.1)
find_file(PHILOX_HEADER Random123/philox.h REQUIRED)

# The kernels, embedded.
set(generated ${CMAKE_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS kernels/*)
add_custom_command(
    OUTPUT ${generated}/philox.cl
    COMMAND ${CMAKE_C_COMPILER} -E -P -undef -x c -D__OPENCL_VERSION__=120 -DR123_USE_PHILOX_64BIT=0
            "-DR123_STATIC_INLINE=static inline" ${PHILOX_HEADER} -o ${generated}/philox.cl
    DEPENDS ${PHILOX_HEADER}
    VERBATIM)
add_custom_command(
    OUTPUT ${generated}/kernel_sources.c
    BYPRODUCTS ${generated}/kernel_sources.h
    COMMAND ${CMAKE_COMMAND} -DKERNEL_DIR=${CMAKE_SOURCE_DIR}/kernels -DOUTPUT_DIR=${generated}
            -P ${CMAKE_SOURCE_DIR}/cmake/embed_kernels.cmake
    DEPENDS ${kernel_files} ${generated}/philox.cl cmake/embed_kernels.cmake
    VERBATIM)

# Everything but main, so that the unit tests can link to it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c io/*.c mpi/*.c)
list(FILTER sources EXCLUDE REGEX "/(main|[a-z_]+_tiff|(obj|x3d)_[a-z]+|plplot/[a-z]+)\\.c$")
add_library(shoal_parts STATIC ${sources} ${generated}/kernel_sources.c)
target_include_directories(shoal_parts PUBLIC src . ${generated})
# Later releases of HDF5 give the same names to other structures.
target_compile_definitions(shoal_parts PUBLIC _GNU_SOURCE H5_USE_110_API SHOAL_VERSION="${PROJECT_VERSION}")
# Unfused arithmetic compiles a lattice to the same bits on every host.
target_compile_options(shoal_parts PUBLIC -ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                                          -Wno-missing-field-initializers $<$<BOOL:${SHOAL_WERROR}>:-Werror>)
target_link_libraries(shoal_parts PUBLIC MPI::MPI_C HDF5::HDF5 OpenCL::OpenCL ZLIB::ZLIB Threads::Threads
                                         PkgConfig::LIBRARIES m)
if(SHOAL_TIFF)
    pkg_check_modules(TIFF REQUIRED IMPORTED_TARGET libtiff-4>=4.5)
    file(GLOB tiff_sources CONFIGURE_DEPENDS io/*_tiff.c)
    target_sources(shoal_parts PRIVATE ${tiff_sources})
    target_compile_definitions(shoal_parts PUBLIC SHOAL_TIFF)
    target_link_libraries(shoal_parts PUBLIC PkgConfig::TIFF)
endif()
if(SHOAL_PLOT)
    pkg_check_modules(PLPLOT REQUIRED IMPORTED_TARGET plplot>=5.15)
    file(GLOB plplot_sources CONFIGURE_DEPENDS src/plot/plplot/*.c)
    target_sources(shoal_parts PRIVATE ${plplot_sources})
    target_compile_definitions(shoal_parts PUBLIC SHOAL_PLOT)
    target_link_libraries(shoal_parts PUBLIC PkgConfig::PLPLOT)
endif()
if(SHOAL_MESH_FORMATS)
    pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat>=2.2)
    # Loaded only to read an OBJ file: linking it would add 4 ms to every command.
    pkg_check_modules(ASSIMP REQUIRED assimp>=5)
    string(REGEX MATCH "^[0-9]+" assimp_major ${ASSIMP_VERSION})
    file(GLOB mesh_sources CONFIGURE_DEPENDS io/obj_*.c io/x3d_*.c)
    target_sources(shoal_parts PRIVATE ${mesh_sources})
    target_include_directories(shoal_parts SYSTEM PRIVATE ${ASSIMP_INCLUDE_DIRS})
    target_compile_definitions(shoal_parts PRIVATE SHOAL_MESH_FORMATS SHOAL_ASSIMP="libassimp.so.${assimp_major}")
    target_link_libraries(shoal_parts PUBLIC PkgConfig::EXPAT ${CMAKE_DL_LIBS})
endif()

add_executable(shoal src/commands/main.c)
target_link_libraries(shoal PRIVATE shoal_parts)
add_executable(demo-log jobs/demo-log.c)
target_link_libraries(demo-log PRIVATE shoal_parts)
include(cmake/packaging.cmake)

if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
    add_executable(dataset-probe tests/probes/dataset.c)
    target_link_libraries(dataset-probe PRIVATE shoal_parts)
    find_library(EMBREE_LIBRARY NAMES embree4 embree3)
    if(EMBREE_LIBRARY)
        add_executable(embree-probe tests/probes/embree.c)
        target_compile_options(embree-probe PRIVATE -O3) # so that making the rays costs the peer little
        target_link_libraries(embree-probe PRIVATE shoal_parts ${EMBREE_LIBRARY})
    endif()
endif()
