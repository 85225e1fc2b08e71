"""Reading and writing tables in the forms in which people save them: CSV, JSON and workbooks."""
