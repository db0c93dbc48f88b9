"""SQLAlchemy's URLs for the test servers."""

from sqlalchemy.engine import URL


def url_of(server, driver="forebay", **query):
    return URL.create(
        f"{server.name}+{driver}",
        server.user,
        server.password,
        server.host,
        server.port,
        server.database,
        query,
    )
