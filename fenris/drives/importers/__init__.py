"""Importing the history that people already have."""
