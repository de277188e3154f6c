"""What a tab holds, and the steps that change it. Nothing here draws."""
