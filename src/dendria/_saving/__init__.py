"""The saved format: its container, and what each kind of result puts in it."""
