"""The reader of any broker's export. `rows` classifies the rows, `figures` parses their numbers,
and `reading` turns them into fills."""
