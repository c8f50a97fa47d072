attnsim_library(traces)
target_link_libraries(attnsim_traces
  PUBLIC attnsim_base
  PRIVATE Boost::headers nlohmann_json::nlohmann_json PkgConfig::zstd PkgConfig::xxhash)
target_include_directories(attnsim_traces SYSTEM PRIVATE ${PROTOZERO_HEADERS})
