"""Policies that take a click rate to be linear in the features of the ad."""
