"""The policies that `shrinkage` is measured against."""
