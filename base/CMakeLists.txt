attnsim_library(base)
target_link_libraries(attnsim_base
  PUBLIC fmt::fmt
  PRIVATE Boost::headers ${CSV_LIBRARY} Eigen3::Eigen ICU::uc PkgConfig::xxhash Threads::Threads utf8cpp yaml-cpp)
