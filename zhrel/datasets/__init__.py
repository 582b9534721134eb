"""Every labelled layout, read into one record."""
