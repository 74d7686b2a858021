"""The whole write path. A source passes through it in this order:

1. `register` takes its address, and `placement` gives it a scope. `snapshots` keeps a copy, if that was asked for.
2. `sync` notices that it has arrived, moved, changed or left.
3. `understand` queues a job for it, and `pipeline` runs the job's steps in a worker.
4. `read` parses it, and writes its passages and words to the index.
5. `embed` gives the passages their vectors.
6. `interpret` finds its episodes and memories. `notes` does that for files of ready-made memories.
"""
