"""``wekaplugin predict``."""
