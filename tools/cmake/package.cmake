# CPack: a tarball, and a .deb where there are Debian's tools to work out which libraries it needs.

# debian_packages(RESULT GROUPS): those that tools/packages.txt lists for the groups, as a control file wants them.
function(debian_packages result groups)
  file(STRINGS "${PROJECT_SOURCE_DIR}/tools/packages.txt" lines REGEX "^(${groups}) ")
  list(TRANSFORM lines REPLACE "^[^ ]+ ([^ ]+).*" "\\1")
  list(JOIN lines ", " text)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tools/packages.txt)

# softgpu stands in for the runtime of one major release of CUDA, so the name says which.
set(cuda ${CUDAToolkit_VERSION_MAJOR})
set(CPACK_PACKAGE_NAME parallel-course-kit)
set(CPACK_PACKAGE_FILE_NAME ${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-cuda${cuda}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Parallel Course Kit's authors" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "course in CUDA and C++ concurrency, with an autograder")
set(CPACK_PACKAGE_DESCRIPTION "It needs no GPU, but it needs nvcc ${cuda}, from NVIDIA's toolkit, apt or conda-forge.
Start with `course doctor` and `course init DIR`.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_PACKAGE_SECTION education)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# softgpu's cuBLAS and cuRAND need its own libcudart, which is not on the system's library path.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${PROJECT_BINARY_DIR}/lib/softgpu/cuda")
debian_packages(CPACK_DEBIAN_PACKAGE_DEPENDS "use")
debian_packages(CPACK_DEBIAN_PACKAGE_RECOMMENDS "grade|--gdb")
string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", perl")
debian_packages(CPACK_DEBIAN_PACKAGE_SUGGESTS "site")
# apt cannot know of a toolkit that came from elsewhere, so this is no dependency.
string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS
  ", cuda-nvcc-${cuda}-${CUDAToolkit_VERSION_MINOR} | nvidia-cuda-toolkit (>= ${cuda}), bash-completion")

# A package of the sources would hold the solutions and the secret.
set(CPACK_SOURCE_IGNORE_FILES ".*")

include(CPack)
