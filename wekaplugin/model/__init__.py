"""The one type in which every fit ends: a prior and a list of terms."""
