"""The places where files live: local disks, buckets and snapshots. They are only ever read."""
