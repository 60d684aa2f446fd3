"""Runs the reference kernel under QEMU, for `make run` and `make shell`."""
