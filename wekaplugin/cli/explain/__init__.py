"""``wekaplugin explain``."""
