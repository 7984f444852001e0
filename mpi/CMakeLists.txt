option(CROUT_MPI "Build crout-mpi, if MPI and ScaLAPACK are found" ON)
# MPI's own libraries don't pass the sanitizers.
if(NOT CROUT_MPI OR CROUT_SANITIZE OR SKBUILD)
    return()
endif()

# Debian's mpicc comes without the headers, and on such a one FindMPI stops the whole configuration.
find_program(MPI_C_COMPILER NAMES mpicc mpiicx HINTS ${MPI_HOME} ENV MPI_HOME PATH_SUFFIXES bin)
execute_process(COMMAND ${MPI_C_COMPILER} -E -include mpi.h -x c /dev/null RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
if(NOT failed)
    find_package(MPI QUIET COMPONENTS C)
endif()
if(MPI_C_FOUND)
    # Debian has a ScaLAPACK for each MPI, and they don't mix.
    if("${MPI_C_LIBRARIES}" MATCHES mpich)
        set(flavour mpich)
    else()
        set(flavour openmpi)
    endif()
    find_library(CROUT_SCALAPACK NAMES scalapack-${flavour} scalapack HINTS ${MPI_C_INCLUDE_DIRS} PATH_SUFFIXES ../lib)
endif()
if(NOT MPI_C_FOUND OR NOT CROUT_SCALAPACK)
    message(STATUS "No MPI with ScaLAPACK (libopenmpi-dev, libscalapack-openmpi-dev): leaving out crout-mpi")
    return()
endif()

file(GLOB mpi_sources CONFIGURE_DEPENDS *.c)
add_executable(crout-mpi ${mpi_sources} ../src/common/determinant_text.c ../src/common/npy_header.c)
target_include_directories(crout-mpi PRIVATE ../src)
# crout_lapack comes first, so that it gets ScaLAPACK's calls.
target_link_libraries(crout-mpi PRIVATE crout_lapack ${CROUT_SCALAPACK} MPI::MPI_C OpenMP::OpenMP_C m)
install(TARGETS crout-mpi)
