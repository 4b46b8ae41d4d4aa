"""A treebank as Universal Dependencies releases one."""
