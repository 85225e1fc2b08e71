"""Watching processes, cgroups and files on Linux."""
