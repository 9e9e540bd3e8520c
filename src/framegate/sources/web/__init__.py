"""Web pages, rendered in headless Chromium on a clock that framegate owns."""
