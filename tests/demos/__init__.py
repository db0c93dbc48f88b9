"""Demonstrations that need throwaway servers."""
