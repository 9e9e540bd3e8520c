"""Files and codecs. This module imports nothing, so that each reader loads only its own library."""
