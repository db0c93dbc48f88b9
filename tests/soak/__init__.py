"""Many threads under random faults, checked against a ledger: `./dev soak`."""
