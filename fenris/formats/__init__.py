"""Text, tables and frontmatter as people save them."""
