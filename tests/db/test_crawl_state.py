"""What forgetting erases of a crawl's progress."""

from db.engine import open_database, writing
from db.stores import crawl_state
from db.tables.schema import now


def test_only_a_pass_whose_place_names_the_forgotten_is_erased(database_url):
    cursors = ["https://club.example/members?after=K%C3%A9l", "https://club.example/members?after=kelp", "80"]
    with open_database(database_url, create=True) as engine, writing(engine) as connection:
        for key, cursor in enumerate(cursors):
            crawl_state.save_pass(connection, "directory", key, crawl_state.Pass(now(), cursor))
        crawl_state.erase(connection, [], {"kél", "kel", "80"})
        assert [bool(crawl_state.latest_pass(connection, "directory", key)) for key in range(3)] == [False, True, True]
