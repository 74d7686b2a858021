"""Turn bytes into passages, and a locator back into its text. One module per format; no database."""
