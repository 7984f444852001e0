# Writes commit.h. This script runs at each build, so that results name the commit that was measured.
execute_process(COMMAND git describe --always --dirty WORKING_DIRECTORY ${SOURCE}
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
    set(commit unknown)
endif()
file(CONFIGURE OUTPUT commit.h CONTENT "#define COMMIT \"${commit}\"\n")
