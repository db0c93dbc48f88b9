"""SQLAlchemy dialects, which SQLAlchemy loads through entry points: `postgresql+forebay://...`."""

from ._pool import CheckoutTimeout, ForebayPool

__all__ = ["CheckoutTimeout", "ForebayPool"]
