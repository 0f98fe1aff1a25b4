"""The features of each behaviour that the paper describes."""
