"""Connected services. Their items are artifacts, which are read, embedded and interpreted as files are.

`admin` connects and disconnects a service, and `accounts` links its accounts to users. `syncs` runs the two kinds of
sync: `items` follows what the service holds, and `audiences` follows who may read it.
"""
