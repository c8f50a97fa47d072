# Mean absolute error against silicon, in percent, that `attnsim validate` gives for each table in tests/measured.
# A run's summary quotes the table that is most like it.
