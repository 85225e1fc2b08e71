"""Reads the world: smartctl, udisks, the kernel, logs and Prometheus."""
