"""Who may do what, where: the Casbin model, its decisions and their reasons."""
