# The messages of Google's API, generated at build time from the npm package that publishes their definitions.
if(NOT TABLETOP_SERVERS)
  return()
endif()
find_package(Protobuf REQUIRED)
set(TABLETOP_PROTO_PACKAGE "" CACHE FILEPATH "A copy of google-proto-files-5.0.3.tgz, to use in place of `npm pack`")

set(out ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${out}/data.cc ${out}/rest.cc
  COMMAND ${CMAKE_COMMAND} -DPACKAGE=${TABLETOP_PROTO_PACKAGE} -DPROTOC=${Protobuf_PROTOC_EXECUTABLE}
    -DINCLUDE=${Protobuf_INCLUDE_DIR} -DOUT=${out} -P ${CMAKE_CURRENT_SOURCE_DIR}/generate.cmake
  DEPENDS generate.cmake ${Protobuf_PROTOC_EXECUTABLE}
  COMMENT "Generating the Cloud Bigtable messages" VERBATIM)

add_library(tabletop_protos STATIC ${out}/data.cc ${out}/rest.cc)
add_library(tabletop::protos ALIAS tabletop_protos)
target_include_directories(tabletop_protos SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
target_link_libraries(tabletop_protos PUBLIC tabletop_options protobuf::libprotobuf)
target_compile_options(tabletop_protos PRIVATE -w)
set_source_files_properties(${out}/rest.cc PROPERTIES COMPILE_OPTIONS -O0)  # No read or write spends time in it.
# With no compile commands, the linter passes over it.
set_target_properties(tabletop_protos PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
