"""Draws a Report, and turns keys into actions."""
