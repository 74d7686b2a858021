"""The write path. A source passes through it in this order:

1. `register` records its address, and `placement` chooses its scope. `snapshots` keeps a copy, if one was asked for.
2. `understand` queues a job for it, and `pipeline` runs the next three steps in a worker.
3. `read` parses it, and writes its passages and their terms to the index.
4. `embed` gives the passages their vectors.
5. `interpret` finds its episodes and memories.

Afterwards `sync` notices files that arrive, move, change or leave, and queues them for step 3. `reachability` tells
an unmounted folder from an emptied one. On request, `notes` imports the ready-made memories of an understood file.
`connections` does the work of step 1 and of `sync` for a service, such as Slack, and `listings` holds what the two
kinds of sync share. `removal` erases a source.
"""
