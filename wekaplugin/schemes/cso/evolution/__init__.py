"""The search: from particles to tables, batches and rounds."""
