"""Money moves between PostgreSQL and MariaDB, while coordinators, servers and the log fail."""
