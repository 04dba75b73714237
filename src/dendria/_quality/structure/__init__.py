"""Whether rows fall into clusters at all, and which columns show it."""
