"""Compiling kernels, and running them on threads or on Dask."""
