"""Reading whose the links on a page or a profile are, and whether the page is the one that was asked for."""
