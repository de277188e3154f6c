"""Controls. Each shows a value of the document, and changes it by a step."""
