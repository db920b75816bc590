"""``wekaplugin export``."""
