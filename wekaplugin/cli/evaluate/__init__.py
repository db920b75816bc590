"""``wekaplugin evaluate``."""
