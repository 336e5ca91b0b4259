"""The components of Godoy and Amandi's user profiling architecture, without I/O."""
