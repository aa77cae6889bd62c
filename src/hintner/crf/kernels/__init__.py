"""The CRF's inner loops, compiled by numba on first use.

No kernel calls one in another file, because numba's cache notices edits to one file only.
Each entry point begins with the fields of a `Lattice`, in order.
"""
