"""SQLAlchemy's own dialect suite, from its installed package, on throwaway servers."""
