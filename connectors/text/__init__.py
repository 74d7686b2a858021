"""What is known of text whatever its format. `brain` uses these too."""
