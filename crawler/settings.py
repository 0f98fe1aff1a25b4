"""Scrapy's settings, the same for `scrapy crawl` and `mobius crawl`."""

BOT_NAME = "mobius"
USER_AGENT = BOT_NAME
SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.commands"
LOG_LEVEL = "INFO"

# The parts that need a crawl's options. `scrapy fetch` and `scrapy shell` have none, and use Scrapy's own parts.
CRAWL_SETTINGS = {
    "ITEM_PIPELINES": {"crawler.pipeline.StoragePipeline": 100},
    # Ours takes the place of Scrapy's robots.txt middleware, which reads an unreachable file as consent.
    "DOWNLOADER_MIDDLEWARES": {
        "crawler.politeness.middleware.PolitenessMiddleware": 950,
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": None,
        "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
        "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware": None,
        "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": None,
        "scrapy.downloadermiddlewares.stats.DownloaderStats": None,  # the summary keeps the counts
    },
    "DOWNLOAD_HANDLERS": dict.fromkeys(["http", "https"], "crawler.politeness.downloader.GuardedDownloadHandler"),
    "COMPRESSION_ENABLED": False,  # the handler inflates a body as it arrives, under the cap on size
}

# Plain asyncio: unlike Twisted's reactor, it can run one crawl after another in a process.
TWISTED_REACTOR_ENABLED = False

ROBOTSTXT_OBEY = True
COOKIES_ENABLED = False
HTTPPROXY_ENABLED = False
RETRY_TIMES = 1
RETRY_HTTP_CODES = [408, 500, 502, 503, 504]
RETRY_EXCEPTIONS = ["crawler.page_errors.BrokenConnectionError"]
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"

# PolitenessMiddleware rate-limits each host. A second queue behind it could release a request during a pause.
CONCURRENT_REQUESTS = 32
CONCURRENT_REQUESTS_PER_DOMAIN = CONCURRENT_REQUESTS
RESPONSE_MAX_ACTIVE_SIZE = 0

DOWNLOAD_HANDLERS = dict.fromkeys(["data", "file", "ftp", "ftps", "s3"])
DOWNLOAD_MAXSIZE = 10_000_000
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_VERIFY_CERTIFICATES = True
REDIRECT_MAX_TIMES = 5
METAREFRESH_MAXDELAY = 6
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
MEMUSAGE_ENABLED = False
EXTENSIONS = {"scrapy.extensions.logstats.LogStats": None, "scrapy.extensions.event_loop_lag.EventLoopLagMonitor": None}
