"""The reference stage: a calibration target, and the subject of the demo."""
