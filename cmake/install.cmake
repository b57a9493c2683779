# What `cmake --install` installs, and the Debian packages that CPack makes of it.
include(GNUInstallDirs)
find_program(NODE node REQUIRED)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
file(GLOB manual_sources CONFIGURE_DEPENDS ${packaging}/manuals/*)
string(TIMESTAMP today %Y-%m-%d UTC)

# nixie_install(<program> <package>) installs a program, with its man page, completions and the manual, as the component
# of its own name.
function(nixie_install program package)
  set(share ${PROJECT_BINARY_DIR}/share/${program})
  set(page ${share}/man/man1/${program}.1.gz)
  add_custom_command(OUTPUT ${page} DEPENDS ${program} ${manual_sources}
    COMMAND ${NODE} ${packaging}/manuals/write.mjs $<TARGET_FILE:${program}> ${share} ${today}
    COMMENT "Writing the man page and completions of ${program}" VERBATIM)
  add_custom_target(${program}_manuals ALL DEPENDS ${page})
  target_link_options(${program} PRIVATE LINKER:-z,relro,-z,now)

  set(docs ${CMAKE_INSTALL_DATAROOTDIR}/doc/${package})
  install(TARGETS ${program} COMPONENT ${program})
  install(DIRECTORY ${share}/ TYPE DATA COMPONENT ${program})
  install(DIRECTORY docs/ DESTINATION ${docs} COMPONENT ${program})
  install(FILES ${packaging}/debian/copyright DESTINATION ${docs} COMPONENT ${program})
endfunction()
nixie_install(nixie nixie)
nixie_install(dlq nixie-dlq)
install(FILES ${PROJECT_BINARY_DIR}/console/dist/licenses.txt RENAME console-licenses.txt
        DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/nixie COMPONENT nixie)

# Only the package has the service, which needs a user and a place in /etc.
install(FILES ${packaging}/systemd/nixie.service DESTINATION lib/systemd/system COMPONENT service EXCLUDE_FROM_ALL)
install(FILES ${packaging}/systemd/nixie.env DESTINATION /etc/nixie COMPONENT service EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "Local build <root@localhost>" CACHE STRING "The packages' Maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_COMPONENTS_ALL nixie service dlq)
set(CPACK_COMPONENT_NIXIE_GROUP server)
set(CPACK_COMPONENT_SERVICE_GROUP server)
set(CPACK_DEB_COMPONENT_INSTALL ON)

# A package needs the libraries of the release that built it, and sorts before the next release's.
cmake_host_system_information(RESULT release QUERY DISTRIB_ID DISTRIB_VERSION_ID)
string(JOIN "" CPACK_DEBIAN_PACKAGE_RELEASE 1~ ${release})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_SERVER_PACKAGE_NAME nixie)
set(CPACK_DEBIAN_SERVER_DESCRIPTION "durable SQS server built around dead-letter queues
Stock AWS clients use it as SQS, SNS, Lambda and CloudWatch. It records why each
message died, and has a console to find, fix and redrive dead letters.")
# procps has the unit's /bin/kill.
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS "adduser, ca-certificates, procps")
set(CPACK_DEBIAN_SERVER_PACKAGE_RECOMMENDS nixie-dlq)
set(CPACK_DEBIAN_SERVER_PACKAGE_SUGGESTS "nodejs, python3")
set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA conffiles postinst postrm prerm)
list(TRANSFORM CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA PREPEND ${packaging}/debian/)

set(CPACK_DEBIAN_DLQ_PACKAGE_NAME nixie-dlq)
set(CPACK_DEBIAN_DLQ_DESCRIPTION "on-call tool for dead-letter queues on any SQS
The dlq command groups dead letters by cause, and edits, saves and redrives
them, on AWS or on a Nixie server. It does not need the server.")
set(CPACK_DEBIAN_DLQ_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_DLQ_PACKAGE_SUGGESTS awscli)
include(CPack)
