"""The application: its entry points, and the Report that joins all subjects."""
