"""Worked steps for small data.

Each topic is a module that turns a `Subject` into blocks of `dendria._text.display`. The distances,
the trees, the linkage rule and the splinter moves all come from the code that users run.
"""
