"""Runs on a Ray cluster. The coordinator talks to a driver process, which deals the cases to actors on the nodes."""
