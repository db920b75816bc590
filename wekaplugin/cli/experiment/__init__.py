"""``wekaplugin experiment``."""
