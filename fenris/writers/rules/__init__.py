"""The rules that give written bytes a writer and a pace."""
