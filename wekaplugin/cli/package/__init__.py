"""``wekaplugin package``."""
