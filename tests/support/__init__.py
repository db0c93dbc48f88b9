"""Throwaway database servers, and the faults to put between them and a pool."""
