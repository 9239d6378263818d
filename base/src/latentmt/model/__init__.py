"""A model as its files hold it: the folder, its description, its weights and its tables."""
