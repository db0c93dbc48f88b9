"""A scenario is a module with a one-line title as its docstring, and `run(lab)`, giving rows."""
