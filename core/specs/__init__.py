"""What the user asks for: terms, families, methods, and the Spec that holds them."""
