"""Take in the addresses of files and folders, or uploaded copies of them."""
