"""One module for each kind of file, offering `recognises(source)` and `read(source)`."""
