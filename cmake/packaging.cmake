# What `cmake --install` installs, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)
set(summary "particle tracking and 3-D reconstruction on GPU clusters")

foreach(text manual completion)
    add_executable(print-${text} packaging/${text}.c)
    target_link_libraries(print-${text} PRIVATE shoal_parts)
    add_custom_command(OUTPUT ${generated}/${text} COMMAND print-${text} > ${generated}/${text}
                       DEPENDS print-${text})
endforeach()
target_compile_definitions(print-manual PRIVATE SHOAL_SUMMARY="${summary}")
add_custom_command(OUTPUT ${generated}/shoal.1.gz COMMAND gzip -9n < ${generated}/manual > ${generated}/shoal.1.gz
                   DEPENDS ${generated}/manual)
add_custom_command(OUTPUT ${generated}/changelog.gz DEPENDS CHANGELOG.md
                   COMMAND gzip -9n < ${CMAKE_SOURCE_DIR}/CHANGELOG.md > ${generated}/changelog.gz)
add_custom_target(texts ALL DEPENDS ${generated}/changelog.gz ${generated}/shoal.1.gz ${generated}/completion)

get_directory_property(demo_programs BUILDSYSTEM_TARGETS)
list(FILTER demo_programs INCLUDE REGEX "^demo-")
# A site's MPI and HDF5 are seldom where the loader looks.
set_target_properties(shoal ${demo_programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS shoal)
install(FILES ${generated}/shoal.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/completion DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME shoal)
# The binary embeds Random123, whose licence asks that its notice go with it.
file(READ LICENSE licence)
file(READ ${PHILOX_HEADER} philox)
string(REGEX MATCH "Copyright.*SUCH DAMAGE\\." notice "${philox}")
file(WRITE ${generated}/copyright "${licence}\nThe Philox generator is from Random123:\n${notice}\n")
install(FILES README.md CHANGELOG.md LICENSE ${generated}/changelog.gz ${generated}/copyright TYPE DOC)
install(DIRECTORY docs TYPE DOC)
set(jobs ${CMAKE_INSTALL_DATADIR}/shoal/jobs)
install(DIRECTORY jobs/ DESTINATION ${jobs} USE_SOURCE_PERMISSIONS
        REGEX "(/(demo|setup|install-packages)|\\.c)$" EXCLUDE)
if(SHOAL_PLOT AND SHOAL_TIFF AND SHOAL_MESH_FORMATS)
    install(TARGETS ${demo_programs} DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/shoal)
    file(RELATIVE_PATH to_libexec ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR})
    file(RELATIVE_PATH to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
    configure_file(packaging/shoal-demo.in ${generated}/shoal-demo @ONLY)
    install(PROGRAMS ${generated}/shoal-demo TYPE BIN)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The shoal contributors" CACHE STRING "The package's maintainer, as NAME <ADDRESS>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY ${summary})
set(CPACK_PACKAGE_DESCRIPTION
    "shoal runs on a laptop's CPU or on a cluster's GPUs, through OpenCL and MPI.\nA run that is stopped or killed goes on from its last checkpoint.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps finds what is linked. These are run, or loaded later.
set(needed openmpi-bin "pocl-opencl-icd | opencl-icd")
if(SHOAL_PLOT)
    list(APPEND needed plplot-driver-cairo fonts-dejavu-core)
endif()
if(SHOAL_MESH_FORMATS)
    list(APPEND needed libassimp${assimp_major})
endif()
list(JOIN needed ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
include(CPack)
