"""Folders on local disks, and S3 buckets."""
