# Fills OUT with the C++ for the definitions below, from the archive PACKAGE, or else from npm.
set(name google-proto-files)
set(version 5.0.3)
set(hash 73a90e656be2ef3ba03fabc82bbb3b5213d29bd4ceb41e25364250d25606200c)
set(data bigtable/v2/bigtable bigtable/v2/data rpc/status)
set(rest
  api/field_behavior api/resource type/date type/expr longrunning/operations
  bigtable/v2/feature_flags bigtable/v2/request_stats bigtable/v2/types
  bigtable/admin/v2/bigtable_instance_admin bigtable/admin/v2/bigtable_table_admin bigtable/admin/v2/common
  bigtable/admin/v2/instance bigtable/admin/v2/table bigtable/admin/v2/types
  iam/v1/iam_policy iam/v1/options iam/v1/policy)

file(REMOVE_RECURSE ${OUT})
file(MAKE_DIRECTORY ${OUT})
if(NOT PACKAGE)
  set(PACKAGE ${OUT}/${name}-${version}.tgz)
  execute_process(COMMAND npm pack --prefer-offline --loglevel=error ${name}@${version}
    WORKING_DIRECTORY ${OUT} OUTPUT_QUIET RESULT_VARIABLE failure)
  if(failure)
    message(FATAL_ERROR "`npm pack ${name}@${version}` failed (${failure}). Run it where it works, and configure with "
      "-DTABLETOP_PROTO_PACKAGE=FILE.")
  endif()
endif()
file(SHA256 ${PACKAGE} found)
if(NOT found STREQUAL hash)
  message(FATAL_ERROR "${PACKAGE} is not ${name} ${version}: its SHA-256 is ${found}, and should be ${hash}.")
endif()

set(files ${data} ${rest})
list(TRANSFORM files REPLACE ".+" "${OUT}/package/google/\\0.proto")
string(REPLACE "${OUT}/" "" members "${files}")
file(ARCHIVE_EXTRACT INPUT ${PACKAGE} DESTINATION ${OUT} PATTERNS ${members})

# The gateway has its own table of methods. Without the services, seven imports need not be compiled.
foreach(file IN LISTS files)
  file(READ ${file} text)
  string(REGEX REPLACE "\nservice [^\n]*(\n+ [^\n]*)*\n}" "" text "${text}")
  string(REGEX REPLACE "import \"[a-z0-9/]*/(annotations|client|routing|session).proto\";" "" text "${text}")
  file(WRITE ${file} "${text}")
endforeach()
execute_process(COMMAND ${PROTOC} -I${OUT}/package -I${INCLUDE} --cpp_out=${OUT} ${files} COMMAND_ERROR_IS_FATAL ANY)

# Each group is compiled as one unit, in which the two names that every generated file uses must be told apart.
foreach(group data rest)
  foreach(file IN LISTS ${group})
    string(MAKE_C_IDENTIFIER ${file} id)
    file(APPEND ${OUT}/${group}.cc
      "#define schemas schemas_${id}\n#define file_default_instances instances_${id}\n"
      "#include \"google/${file}.pb.cc\"\n#undef schemas\n#undef file_default_instances\n")
  endforeach()
endforeach()
