"""Reading brokers' exports."""
