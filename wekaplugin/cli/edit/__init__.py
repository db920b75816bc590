"""``wekaplugin edit``."""
