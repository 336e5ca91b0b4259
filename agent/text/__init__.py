"""From pages to what the profile compares: main text, weighted terms and sentence vectors."""
