"""Find a source's episodes and memories."""
