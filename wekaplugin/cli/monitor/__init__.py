"""``wekaplugin monitor``."""
