"""A package, so that the tests of the torch module can share `enumeration`."""
