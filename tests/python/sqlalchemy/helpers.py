from sqlalchemy import text

SESSION_ID = {"postgresql": "select pg_backend_pid()", "mariadb": "select connection_id()"}


def scalar(engine, sql):
    with engine.connect() as conn:
        return conn.scalar(text(sql))


def session_id(engine):
    return scalar(engine, SESSION_ID[engine.name])


def stats(engine):
    return engine.pool.forebay.stats()
