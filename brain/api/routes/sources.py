"""Sources, and understanding them."""

from brain.api.route import Route
from brain.evidence import forgetting, listing, moving, registration, relinking, snapshots, uploads, watching
from brain.jobs import syncing, understanding

ROUTES = [
    Route("POST", "/artifacts", registration.register, writes=True),
    Route("GET", "/artifacts", listing.list_artifacts),
    Route("GET", "/artifacts/{id}", listing.get_artifact),
    Route("POST", "/artifacts/{id}/move", moving.move, writes=True),
    Route("GET", "/artifacts/{id}/preview", understanding.preview),
    Route("POST", "/artifacts/{id}/snapshot", snapshots.snapshot, writes=True),
    Route("DELETE", "/artifacts/{id}", forgetting.forget, writes=True),
    Route("POST", "/uploads", uploads.offer, writes=True),
    Route("POST", "/uploads/folder", uploads.review_folder, writes=True),
    Route("POST", "/uploads/{id}/chunks", uploads.send_chunk, writes=True),
    Route("GET", "/folders", watching.list_folders),
    Route("POST", "/folders/watch", watching.watch, writes=True),
    Route("POST", "/relink", relinking.relink, writes=True),
    Route("POST", "/sync", syncing.sync, writes=True),
    Route("POST", "/understand", understanding.understand, writes=True),
    Route("POST", "/understand/progress", understanding.progress),
]
