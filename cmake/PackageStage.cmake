# Run by CPack on the staged tree. CPack's own dependency scan would take in the CUDA, MPI and
# OpenCL parts, and make everyone install their libraries.
set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
execute_process(COMMAND gzip -9nf ${prefix}/share/man/man1/lineflip.1 COMMAND_ERROR_IS_FATAL ANY)

file(GLOB_RECURSE binaries ${prefix}/bin/* ${prefix}/lib/*.so)
list(FILTER binaries EXCLUDE REGEX "(cuda|mpi|opencl)[^/]*$")

# dpkg-shlibdeps insists on a control file, though it takes nothing from it, and finds the
# package's root by a DEBIAN folder.
file(MAKE_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
set(scratch ${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps)
file(WRITE ${scratch}/debian/control "")
execute_process(
  COMMAND dpkg-shlibdeps -O --warnings=0 --ignore-missing-info -l${prefix}/lib ${binaries}
  WORKING_DIRECTORY ${scratch}
  OUTPUT_VARIABLE depends
  OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
string(REPLACE "shlibs:Depends=" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${depends}")
