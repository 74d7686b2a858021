FROM python:3.11-slim-trixie

# For git sources.
RUN apt-get update && apt-get install -y --no-install-recommends git openssh-client && rm -rf /var/lib/apt/lists/*
RUN --mount=type=bind,target=/src pip install --no-cache-dir --root-user-action=ignore '/src[s3]'

ENV BRAIN_HOME=/var/lib/brain \
    BRAIN_CACHE=/var/cache/brain \
    HOME=/var/cache/brain \
    PYTHONUNBUFFERED=1
WORKDIR /var/lib/brain
EXPOSE 8000

# Drops root for the user who owns BRAIN_SOURCES.
ENTRYPOINT ["python", "-P", "-m", "brain.runtime.container"]
CMD ["brain", "serve", "--host", "0.0.0.0", "--port", "8000"]
