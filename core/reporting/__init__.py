"""Results as they go into a paper: tables, paragraphs, and the files that hold them."""
