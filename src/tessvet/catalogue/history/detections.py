"""Moved to labels.detections."""

from tessvet.labels.detections import *  # noqa: F403
