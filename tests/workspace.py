"""A Slack of private channels, for tests of what the brain does with any connected service."""

from collections import defaultdict

from tests.sources.servers import Reply

TOKEN = "xoxp-for-the-brain"
MARCH = 1772355600


class Workspace:
    """Each of `people` has an address at oak.test. Until `fault` is cleared, it answers every call."""

    def __init__(self, server):
        self.server, self.fault = server, None
        self.people = ["ann", "bob", "reader"]
        self.members, self.names, self.messages = {}, {}, defaultdict(list)
        methods = {
            "auth.test": lambda _: {"url": "https://oak.slack.com/", "team_id": "T1"},
            "users.list": lambda _: {"members": list(map(self._describe_person, self.people))},
            "users.info": lambda query: {"user": self._describe_person(query["user"])},
            "conversations.list": lambda _: {"channels": list(map(self._describe_channel, self.members))},
            "conversations.members": lambda query: {"members": self.members[query["channel"]]},
            "conversations.history": self._list_history,
            "conversations.replies": self._list_replies,
        }
        server.routes |= {f"/{name}": self._guard(method) for name, method in methods.items()}

    def add_channel(self, name, members, *thread):
        self.members[name] = members
        root = self.post(name, thread[0])
        for text in thread[1:]:
            self.reply(name, root, text)
        return root

    def post(self, channel, text, days=0, **fields):
        seconds = MARCH + 86400 * days + 60 * len(self.messages[channel])
        self.messages[channel].append({"ts": f"{seconds}.000100", "user": "ann", "text": text} | fields)
        return self.messages[channel][-1]

    def reply(self, channel, root, text, days=0):
        message = self.post(channel, text, days, user="bob", thread_ts=root["ts"])
        root |= {"thread_ts": root["ts"], "reply_count": root.get("reply_count", 0) + 1, "latest_reply": message["ts"]}

    def connect(self, brain, space="/acme"):
        return brain.owner.post("/connections", kind="slack", url=self.server.url, space=space, token=TOKEN)["id"]

    def _guard(self, method):
        def answer(call):
            if self.fault:
                return self.fault(call)
            if call.headers["Authorization"] != f"Bearer {TOKEN}":
                return Reply({"ok": False, "error": "invalid_auth"})
            return {"ok": True} | method(call.query)

        return answer

    def _describe_person(self, name):
        profile = {"real_name": name.title(), "email": f"{name}@oak.test"}
        return {"id": name, "name": name, "team_id": "T1", "profile": profile}

    def _describe_channel(self, name):
        return {"id": name, "name": self.names.get(name, name), "is_private": True, "is_member": True}

    def _list_history(self, query):
        oldest, latest = float(query.get("oldest", 0)), float(query.get("latest", "inf"))
        roots = [one for one in self.messages[query["channel"]] if one.get("thread_ts", one["ts"]) == one["ts"]]
        return {"messages": [root for root in roots if oldest <= float(root["ts"]) <= latest]}

    def _list_replies(self, query):
        return {"messages": [one for one in self.messages[query["channel"]] if one.get("thread_ts") == query["ts"]]}
