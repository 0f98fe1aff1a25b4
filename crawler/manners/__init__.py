"""How every spider behaves towards a host: its name, robots.txt, its pace, throttles and noindex."""

AGENT = "mobius"
