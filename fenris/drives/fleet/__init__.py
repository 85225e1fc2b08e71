"""Reading other machines' drives from Prometheus."""
