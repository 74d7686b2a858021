"""The policy, tokens and the ledger."""

from brain.access import admin, audit, explanations, tokens
from brain.api.route import Route

ROUTES = [
    Route("GET", "/me", admin.whoami),
    Route("GET", "/spaces", admin.list_spaces),
    Route("GET", "/policy", admin.show_policy),
    Route("POST", "/policy", admin.amend_policy, writes=True),
    Route("GET", "/policy/export", admin.export_policy),
    Route("GET", "/policy/explain", explanations.explain),
    Route("GET", "/policy/who", explanations.who),
    Route("POST", "/tokens", tokens.create_token, writes=True),
    Route("GET", "/tokens", tokens.list_tokens),
    Route("DELETE", "/tokens/{id}", tokens.revoke_token, writes=True),
    Route("GET", "/audit", audit.list_entries),
    Route("GET", "/audit/verify", audit.verify_ledger),
]
