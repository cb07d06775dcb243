"""The fitting loop, its start, its result and storage."""
