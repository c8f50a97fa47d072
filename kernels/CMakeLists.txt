attnsim_library(kernels)
target_link_libraries(attnsim_kernels PUBLIC attnsim_models PRIVATE Eigen3::Eigen PkgConfig::xxhash Threads::Threads)
attnsim_device_code(attnsim_kernels)
