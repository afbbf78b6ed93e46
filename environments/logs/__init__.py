"""Logs of impressions and clicks, and the worlds that they leave possible."""
