"""Tools for what happened, and why."""

from brain.episodes.listing import list_episodes, list_sessions
from brain.graph import links, queries
from brain.mcp.tool import Tool
from policies.facts import Action

TOOLS = [
    Tool("brain_sessions", list_sessions, "List agent sessions and meetings, with their project and participants."),
    Tool(
        "brain_episodes",
        list_episodes,
        "Find past stretches of work: what was tried and how it ended. Query by topic, or by a file or ticket.",
    ),
    Tool("brain_episode", queries.open_episode, "Open one episode: its outcome, its memories, and what it touched."),
    Tool("brain_why", queries.why, "What led to a memory, episode or event: chains of stated causes, each cited."),
    Tool("brain_trace", queries.trace, "Show how two memories, episodes, files or events are connected."),
    Tool("brain_link", links.add_link, "Record a link that you have evidence for, such as a cause.", Action.WRITE),
]
