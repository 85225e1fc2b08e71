"""The one reader and writer of tables, as people save them."""
