"""The error that every layer raises for a fault its user can mend."""


class MobiusError(ValueError):
    """Carries one line that names the input, the fault and the remedy."""
