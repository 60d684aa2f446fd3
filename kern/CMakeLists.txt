# kprof for a kernel that is built with CMake:
#
#     set(KPROF_FEATURES STACKS CLOCK)      # each defines KPROF_WITH_<name>=1
#     add_subdirectory(kprof)               # or FetchContent_MakeAvailable(kprof)
#     target_link_libraries(kernel PRIVATE kprof::kprof)
#
# kprof::kprof adds kprof.c to that target, so that it gets the kernel's own flags. Give it to one
# target only. Any other that includes kprof.h takes kprof::headers. For a macro with another name
# or value, use target_compile_definitions(kprof_headers INTERFACE ...).
cmake_minimum_required(VERSION 3.14...3.25)

if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "kprof.c is C, so your project() must list C among its languages")
endif()

# In the repository, the two files have yet to be joined from their parts.
set(folder "${CMAKE_CURRENT_LIST_DIR}")
if(NOT EXISTS "${folder}/kprof.c")
    execute_process(COMMAND make -s -f kern/build.mk two-files WORKING_DIRECTORY "${folder}/.."
                    RESULT_VARIABLE status)
    if(status)
        message(FATAL_ERROR "kprof: `make two-files` failed: ${status}. It needs GNU make and awk.")
    endif()
    get_filename_component(folder "${folder}/../build/dist" ABSOLUTE)
endif()

add_library(kprof_headers INTERFACE)
target_include_directories(kprof_headers INTERFACE "${folder}")

file(STRINGS "${folder}/kprof.h" features REGEX "^#ifndef KPROF_WITH_")
list(TRANSFORM features REPLACE "#ifndef KPROF_WITH_" "")
foreach(feature IN LISTS KPROF_FEATURES)
    if(NOT feature IN_LIST features)
        list(JOIN features " " features)
        message(FATAL_ERROR "KPROF_FEATURES has ${feature}; the features are ${features}")
    endif()
    target_compile_definitions(kprof_headers INTERFACE KPROF_WITH_${feature}=1)
endforeach()

add_library(kprof INTERFACE)
target_sources(kprof INTERFACE "${folder}/kprof.c")
target_link_libraries(kprof INTERFACE kprof_headers)

add_library(kprof::kprof ALIAS kprof)
add_library(kprof::headers ALIAS kprof_headers)
