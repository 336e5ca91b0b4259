"""The reference ontology (OBIWAN, Quickstep, Persona): a tree of general subjects."""
