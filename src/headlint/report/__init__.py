"""Results as text. Each format is a module, imported only when it is asked for."""
