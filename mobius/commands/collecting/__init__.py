"""Commands that gather links and look after them."""
