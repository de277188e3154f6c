"""What a user has done with a table: the document, its history, the store and the saved file."""
