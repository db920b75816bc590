"""``wekaplugin select``."""
