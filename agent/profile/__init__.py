"""The components of Godoy and Amandi's user profiling architecture. They open no file."""
