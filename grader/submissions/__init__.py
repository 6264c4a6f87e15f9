"""From what students hand in to code that can be run."""
