find_library(TABLETOP_LZ4 lz4 REQUIRED)
find_library(TABLETOP_RE2 re2 REQUIRED)
find_library(TABLETOP_ZSTD zstd REQUIRED)
tabletop_library(storage tabletop::model ${TABLETOP_LZ4} ${TABLETOP_RE2} ${TABLETOP_ZSTD})
