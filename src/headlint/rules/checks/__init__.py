"""One file for each rule: its page, its examples and its check."""
