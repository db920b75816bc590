"""The compiled fitness: NBR fitted to a small table and scored on the training rows, in float32."""
