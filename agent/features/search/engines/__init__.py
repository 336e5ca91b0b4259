"""One module for each engine. `contract` says what it provides, and `registry` lists them."""
