"""The site table, and the reading of a declared value as an account, a lead or a reason to drop it."""

from labeling.sites.addresses import page_key
from labeling.sites.handles import is_placeholder, plain_text
from labeling.sites.members import accounts_named, hosted_account
from labeling.sites.readings import Account, Dropped, Lead, Reading
from labeling.sites.table import SITES, Site, is_website_label, profile_url, site_named
from labeling.sites.values import home_page_in, read_value, read_values

__all__ = [
    "SITES",
    "Account",
    "Dropped",
    "Lead",
    "Reading",
    "Site",
    "accounts_named",
    "home_page_in",
    "hosted_account",
    "is_placeholder",
    "is_website_label",
    "page_key",
    "plain_text",
    "profile_url",
    "read_value",
    "read_values",
    "site_named",
]
