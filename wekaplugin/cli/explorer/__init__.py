"""``wekaplugin explorer``."""
