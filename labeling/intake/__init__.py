"""Taking in declared links from files, registries and spiders, and counting what was dropped."""
