"""Sources, and understanding them."""

from brain.api.route import Route
from brain.evidence import listing
from brain.ingest import snapshots, understand
from brain.ingest.placement import moves
from brain.ingest.register import paths, uploads
from brain.ingest.sync import folders, forget, relink, rescan

ROUTES = [
    Route("POST", "/artifacts", paths.register, writes=True),
    Route("GET", "/artifacts", listing.list_artifacts),
    Route("GET", "/artifacts/{id}", listing.get_artifact),
    Route("POST", "/artifacts/{id}/move", moves.move, writes=True),
    Route("GET", "/artifacts/{id}/preview", understand.preview),
    Route("POST", "/artifacts/{id}/snapshot", snapshots.snapshot, writes=True),
    Route("DELETE", "/artifacts/{id}", forget.forget, writes=True),
    Route("POST", "/uploads", uploads.offer, writes=True),
    Route("POST", "/uploads/folder", uploads.review_folder, writes=True),
    Route("POST", "/uploads/{id}/chunks", uploads.send_chunk, writes=True),
    Route("GET", "/folders", folders.list_folders),
    Route("POST", "/folders/watch", folders.watch, writes=True),
    Route("POST", "/relink", relink.relink, writes=True),
    Route("POST", "/sync", rescan.sync, writes=True),
    Route("POST", "/understand", understand.understand, writes=True),
    Route("POST", "/understand/progress", understand.progress),
]
