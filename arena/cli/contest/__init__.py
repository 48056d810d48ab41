"""A course's contest: checking its hand-ins, playing them, and the spreadsheet."""
