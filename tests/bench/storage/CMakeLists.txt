# RocksDB is the peer that the engine is measured against, and nothing else needs it.
find_library(TABLETOP_ROCKSDB rocksdb)
if(TABLETOP_ROCKSDB)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(tabletop-storage-bench EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(tabletop-storage-bench PRIVATE
    tabletop::storage tabletop::host tabletop::host_seam ${TABLETOP_ROCKSDB})
endif()
