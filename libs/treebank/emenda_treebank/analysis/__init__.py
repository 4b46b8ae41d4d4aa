"""The analyses that tell a project where to start, what is wrong and when to stop."""
