"""The equation to take away: one description, written as text, as Python and as a workbook."""
