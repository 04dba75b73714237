"""The measures, each defined in one place: its formula, its preparation and its entry."""
