attnsim_library(viz)
target_link_libraries(attnsim_viz PUBLIC attnsim_traces)
