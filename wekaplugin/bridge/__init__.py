"""Everything about Java: the JVM, WEKA's own schemes, and our schemes inside WEKA."""
