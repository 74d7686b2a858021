"""Mail. Every kind of file gives `Mail`s, and one connector reads those as a conversation."""
