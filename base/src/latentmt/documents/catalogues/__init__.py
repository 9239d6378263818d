"""The files that hold a program's messages."""
