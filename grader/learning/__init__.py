"""The learner's loop: a workspace, checks of one's own work, progress and hints."""
