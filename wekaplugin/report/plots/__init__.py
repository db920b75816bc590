"""The pictures of pages and of `wekaplugin.plots`."""
