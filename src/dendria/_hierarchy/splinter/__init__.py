"""DIANA's splinter rule. `workbench` has the rule, and `splitting` shares out its work."""
