"""Turns the repairs that rules propose into edits of the text, and judges how safe each is."""
