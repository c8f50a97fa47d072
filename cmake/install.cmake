# `cmake --install`, and the Debian package. The program has its chips, kernels and device headers inside it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/attnsim)
install(TARGETS attnsim attnsim_api attnsim_systemc EXPORT attnsim INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES sim/api/attnsim.h sim/api/systemc.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/attnsim)
install(EXPORT attnsim NAMESPACE attnsim:: FILE attnsim-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(attnsim-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/attnsim-config.cmake ${PROJECT_BINARY_DIR}/attnsim-config-version.cmake
  DESTINATION ${package_folder})

install(FILES sim/cli/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME attnsim)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY tests/measured DESTINATION ${CMAKE_INSTALL_DOCDIR}/tests)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md NOTICE DESTINATION ${CMAKE_INSTALL_DOCDIR})
foreach(package node-d3 libcli11-dev libeigen3-dev nlohmann-json3-dev libprotozero-dev libutfcpp-dev
    gcc-riscv64-unknown-elf)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party RENAME ${package} OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "attnsim maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "simulator of attention kernels on Tensix chips and GPUs")
set(CPACK_PACKAGE_DESCRIPTION "Runs kernels on a SystemC model, and gives their values, cycles and faults.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These compile the user's own kernels.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, gcc-riscv64-unknown-elf, libstdc++-12-dev-riscv64-cross")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, libsystemc-dev, slurm-client")
include(CPack)
