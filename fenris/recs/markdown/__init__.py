"""Reading and patching a markdown file's frontmatter."""
