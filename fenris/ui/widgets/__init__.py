"""The widgets that draw documents and lists."""
