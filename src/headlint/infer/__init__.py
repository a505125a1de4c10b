"""An abstract interpreter for Python. It knows no framework."""
