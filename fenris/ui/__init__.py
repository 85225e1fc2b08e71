"""What every subject draws with: documents, lists, prompts, keys and printing."""
