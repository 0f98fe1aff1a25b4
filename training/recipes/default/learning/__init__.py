"""Drawing examples, and fitting the network to them."""
