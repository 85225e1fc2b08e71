"""Writers: which programs write to the drives, and to which files."""
