attnsim_library(viz)
target_link_libraries(attnsim_viz PUBLIC attnsim_traces PRIVATE Boost::headers nlohmann_json::nlohmann_json)

file(GLOB_RECURSE page CONFIGURE_DEPENDS page/*.js page/*.css)
attnsim_embed(attnsim_viz embedded_page ${CMAKE_CURRENT_SOURCE_DIR}/page ${page})

# The pages are written for this one release of D3, which is Debian's node-d3 and npm's d3@5.16.0.
find_file(ATTNSIM_D3 d3.min.js PATHS /usr/share/nodejs/d3/dist NO_DEFAULT_PATH REQUIRED DOC "d3.min.js of D3 5.16")
file(READ ${ATTNSIM_D3} d3)
if(NOT d3 MATCHES "\"5\\.16\\.[0-9]+\"")
  message(FATAL_ERROR "${ATTNSIM_D3} is not D3 5.16: install node-d3, or set ATTNSIM_D3")
endif()
cmake_path(GET ATTNSIM_D3 PARENT_PATH d3_folder)
attnsim_embed(attnsim_viz embedded_chart_library ${d3_folder} ${ATTNSIM_D3})
