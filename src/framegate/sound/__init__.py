"""Sound: decoding it as a player times it, measuring it, and naming how two sounds differ."""
