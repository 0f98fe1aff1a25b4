"""Scrapy spiders that collect the links people publish about themselves, and the registries."""
