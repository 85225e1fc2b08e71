"""The rules that pair fills into trades, and link trades to recs."""
