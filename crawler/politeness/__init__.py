"""How every spider behaves towards a host: its name, robots.txt, rate limits, noindex and where it may connect."""

AGENT = "mobius"
