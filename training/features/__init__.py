"""The paper's 414 features: a module for each behaviour, the `catalog` of their names, and the `matrix` of values."""
