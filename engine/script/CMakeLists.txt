# Lua built as C++, so that its errors unwind C++ frames.
find_library(TABLETOP_LUA NAMES lua5.4-c++ lua++5.4 REQUIRED)
find_path(TABLETOP_LUA_HEADERS lua.hpp PATH_SUFFIXES lua5.4 REQUIRED)
tabletop_library(script tabletop::model ${TABLETOP_LUA})
target_include_directories(tabletop_script SYSTEM PRIVATE ${TABLETOP_LUA_HEADERS})
