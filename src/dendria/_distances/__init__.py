"""The distances of rows as results, and the door from any data to a Space."""
