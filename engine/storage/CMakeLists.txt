find_library(TABLETOP_ZSTD zstd REQUIRED)
tabletop_library(storage tabletop::model ${TABLETOP_ZSTD})
