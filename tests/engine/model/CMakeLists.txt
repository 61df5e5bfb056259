tabletop_test(model tabletop::model tabletop::script)
target_sources(model_test PRIVATE ../script/script_test.cc)
target_include_directories(model_test SYSTEM PRIVATE ${TABLETOP_LUA_HEADERS})
