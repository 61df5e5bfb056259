# Bundles web/ and the plotting library into string literals, in the file OUTPUT.
execute_process(COMMAND ${ESBUILD} --bundle --log-level=warning main.js
  WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/web OUTPUT_VARIABLE own_script COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${ESBUILD} --bundle --log-level=warning main.css
  WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/web OUTPUT_VARIABLE own_style COMMAND_ERROR_IS_FATAL ANY)

file(READ ${CMAKE_CURRENT_LIST_DIR}/web/page.html page)
file(READ ${DYGRAPHS} library)
file(READ ${DYGRAPHS_NOTICE} notice)
string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" library "${library}")
set(script "${library}\n${own_script}")
string(SHA256 script_hash "${script}")
string(SHA256 style_hash "${own_style}")

file(WRITE ${OUTPUT} "\
constexpr char kPage[] = R\"asset(${page})asset\";
constexpr char kScript[] = R\"asset(${script})asset\";
constexpr char kStyle[] = R\"asset(${own_style})asset\";
constexpr char kNotice[] = R\"asset(${notice})asset\";
constexpr char kScriptHash[] = \"${script_hash}\";
constexpr char kStyleHash[] = \"${style_hash}\";
")
